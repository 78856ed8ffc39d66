import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { DownloadLink, Sheets } from '../documents/preview.js';
import { Page, Section } from '../ui/page.js';
import { Empty, Failure, LoadedPage, Loading, Notice } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { type Draft, faultOf, PARTS, type Part, previewDraft, readTemplate, saveDraft } from './draft.js';
import { Editor } from './editor.js';
import { TemplateMenu } from './template-menu.js';
import { useDraft } from './unsaved.js';

function Workbench({ id, name, stored }: { id: number; name: string; stored: Draft }): ReactNode {
  const [saved, setSaved] = useState(stored);
  const { draft, dirty, change } = useDraft(id, saved);
  const [part, setPart] = useState<Part>('template');
  // Previews are made when asked for, not on each key, because a plan limits test jobs a minute.
  const [asked, setAsked] = useState({ draft, at: Date.now() });
  const preview = useQuery({
    queryKey: ['draft', id, asked.at],
    queryFn: ({ signal }) => previewDraft(name, asked.draft, signal),
    placeholderData: keepPreviousData,
    staleTime: 'static',
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const save = useMutation({
    mutationFn: (version: Draft) => saveDraft(id, version),
    onSuccess(_, version) {
      setSaved(version);
      setAsked({ draft: version, at: Date.now() });
      toast('Template saved.');
    },
  });
  const showPreview = (): void => {
    save.reset();
    setAsked({ draft, at: Date.now() });
  };
  const error = save.error ?? preview.error ?? preview.data?.refusal ?? null;
  const fault = faultOf(error);
  useEffect(() => {
    const place = faultOf(error);
    if (place) setPart(place.part);
  }, [error]);

  return (
    <Page
      title={name}
      badge={dirty && <span className="badge warn">Unsaved</span>}
      lead={
        <>
          Render it with <code>"template_id": {id}</code>
        </>
      }
      back={['/templates', 'Templates']}
      actions={
        <>
          <button type="button" title="Ctrl+Enter" onClick={showPreview}>
            Preview
          </button>
          <button
            type="button"
            title="Ctrl+S"
            className="primary"
            aria-disabled={save.isPending}
            onClick={() => save.mutate(draft)}
          >
            Save
          </button>
          <TemplateMenu id={id} name={name} />
        </>
      }
    >
      <Failure error={error} />
      <div
        className="split"
        onKeyDownCapture={(event) => {
          if (!(event.ctrlKey || event.metaKey) || !['s', 'Enter'].includes(event.key)) return;
          event.preventDefault();
          if (event.key === 's') save.mutate(draft);
          else showPreview();
        }}
      >
        <div className="section">
          <div className="tabs">
            {Object.entries(PARTS).map(([key, label]) => (
              <button key={key} type="button" aria-pressed={key === part} onClick={() => setPart(key as Part)}>
                {label}
              </button>
            ))}
          </div>
          {(Object.keys(PARTS) as Part[]).map((key) => (
            <Editor
              key={key}
              part={key}
              initial={draft[key]}
              hidden={key !== part}
              fault={fault?.part === key ? fault : undefined}
              onChange={(text) => change({ [key]: text })}
            />
          ))}
        </div>
        <Section
          title="Preview"
          actions={!preview.isFetching && preview.data && <DownloadLink url={preview.data.pdf.url} label="PDF" />}
        >
          {preview.data?.refusal && (
            <Notice tone="warn">
              A job with this data would fail. The preview is drawn with <code>strict</code> off.
            </Notice>
          )}
          {preview.data?.warnings.map((warning) => (
            <Notice key={warning} tone="warn">
              {warning}
            </Notice>
          ))}
          {preview.isPending && <Loading />}
          {preview.error && <Empty title="No preview">Mend the error above, then choose Preview.</Empty>}
          {preview.data && (
            <div aria-busy={preview.isFetching}>
              <Sheets images={preview.data.images} total={preview.data.pdf.pages} />
            </div>
          )}
        </Section>
      </div>
    </Page>
  );
}

export function TemplatePage({ id }: { id: number }): ReactNode {
  const query = useQuery({ queryKey: ['template', id], queryFn: () => readTemplate(id), gcTime: 0 });
  return (
    <LoadedPage noun="Template" query={query}>
      {({ name, draft }) => <Workbench id={id} name={name} stored={draft} />}
    </LoadedPage>
  );
}
