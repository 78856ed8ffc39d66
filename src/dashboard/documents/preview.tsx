import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { JobOutput } from '../../client/index.js';
import { onThisOrigin, sessionApi, testMode } from '../api/client.js';
import { bytes, count } from '../ui/format.js';
import { Empty, Loaded } from '../ui/states.js';
import { drawPages, needsPassword } from './draw-pages.js';

const LARGEST_UNASKED = 20e6;
/** How long a preview is cached. It is well under the 24 hours that the images' links last. */
const KEPT_FOR = 600_000;

export function DownloadLink({ url, label = 'Download' }: { url: string; label?: string }): ReactNode {
  return (
    <a className="button" href={onThisOrigin(url)} download>
      <Download /> {label}
    </a>
  );
}

export function PageImages({ images, total }: { images: string[]; total: number | null }): ReactNode {
  return (
    <div className="sheets">
      {images.map((src, index) => (
        <img key={src} src={src} alt={`Page ${index + 1}`} />
      ))}
      {total !== null && total > images.length && (
        <small>
          The first {images.length} of {count(total)} pages. Download the PDF for the rest.
        </small>
      )}
    </div>
  );
}

function StampNote(): ReactNode {
  const { data } = useQuery({ queryKey: ['usage'], queryFn: () => sessionApi.account.usage() });
  return data?.plan && <small>Previews are drawn in test mode, for free. The TEST stamp is not on the file.</small>;
}

const NoPreview = (): ReactNode => (
  <Empty title="No preview">Only images, and PDFs without a password, can be shown. Download it to open it.</Empty>
);

function PdfPreview({ id, file }: { id: string; file: JobOutput }): ReactNode {
  const [wanted, setWanted] = useState(file.size <= LARGEST_UNASKED);
  const query = useQuery({
    queryKey: ['preview', id],
    queryFn: ({ signal }) => drawPages(file, signal, id.split('/')[0]),
    enabled: wanted,
    staleTime: 'static',
    gcTime: KEPT_FOR,
    refetchOnWindowFocus: false,
  });
  if (needsPassword(query.error)) return <NoPreview />;
  if (!wanted) {
    return (
      <Empty title={`This file has ${bytes(file.size)}`}>
        <button type="button" onClick={() => setWanted(true)}>
          Draw a preview
        </button>
      </Empty>
    );
  }
  return (
    <>
      {!testMode && <StampNote />}
      <Loaded query={query}>{(images) => <PageImages images={images} total={file.pages} />}</Loaded>
    </>
  );
}

/** `id` identifies the file's content, since its link changes with each read. */
export function Preview({ id, file }: { id: string; file: JobOutput }): ReactNode {
  if (/^image\/(png|jpeg)$/.test(file.content_type))
    return <PageImages images={[onThisOrigin(file.url)]} total={null} />;
  if (file.content_type === 'application/pdf' && file.pages) return <PdfPreview key={id} id={id} file={file} />;
  return <NoPreview />;
}
