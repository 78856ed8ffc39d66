import { useQuery } from '@tanstack/react-query';
import { ArrowUp, FileText, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import type { Document, Job, JobError, NewJob } from '../../client/index.js';
import { api, testMode } from '../api/client.js';
import { DocumentPicker } from '../documents/document-picker.js';
import { Preview } from '../documents/preview.js';
import { trackUpload } from '../documents/uploads.js';
import { explainJobError, inPlainWords } from '../jobs/plain-words.js';
import { asSentence, FieldError } from '../ui/errors.js';
import { Choice, FieldGroup, Form, FormFailure, Input, useForm } from '../ui/form.js';
import { bytes, plural, words } from '../ui/format.js';
import { Page, Section } from '../ui/page.js';
import { Failure, Loaded, Notice } from '../ui/states.js';
import { type ToolEntry, useTools } from './catalogue.js';
import { OptionFields, readOption } from './option-fields.js';
import { SourceDocument } from './pdf-fields.js';

/** A job that fails within this time shows why in the form, which keeps what was typed. Then its own page takes over. */
const WAIT_SECONDS = 15;

interface DocumentListProps {
  files: Document[];
  takesSeveral: boolean;
  onChange(ids: string[]): void;
}

function DocumentList({ files, takesSeveral, onChange }: DocumentListProps): ReactNode {
  const ids = files.map(({ id }) => id);
  const shown = useRef<HTMLDivElement>(null);
  // An upload outlasts the page, and must not change the address of the next one.
  const add = (id: string): void => void (shown.current && onChange(takesSeveral ? [...ids, id] : [id]));
  const verb = takesSeveral && files.length > 0 ? 'Add' : 'Choose';
  return (
    <>
      {files.map(({ id, name, pages, size }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a document can be in the list twice
        <div key={`${id}${index}`} className="chosen-document">
          <FileText />
          <strong>{name}</strong>
          <small>
            {pages === null ? 'Needs a password' : plural(pages, 'page')} · {bytes(size)}
          </small>
          {index > 0 && (
            <button
              type="button"
              className="icon"
              aria-label={`Move ${name} up`}
              onClick={() => onChange(ids.toSpliced(index, 1).toSpliced(index - 1, 0, id))}
            >
              <ArrowUp />
            </button>
          )}
          {files.length > 1 && (
            <button
              type="button"
              className="icon"
              aria-label={`Remove ${name}`}
              onClick={() => onChange(ids.toSpliced(index, 1))}
            >
              <X />
            </button>
          )}
        </div>
      ))}
      <div ref={shown}>
        <DocumentPicker libraryLabel={`${verb} from the library`} onChoose={add} />
      </div>
    </>
  );
}

/** Puts the error of a job that failed beside the option or the password that it is about. */
function refusalOf(error: JobError, tool: ToolEntry, files: Document[]): FieldError {
  const { code, message } = error;
  const locked = files.findIndex(({ name }) => message.includes(`"${name}"`));
  if (/password/.test(code) && locked >= 0) {
    const text =
      code === 'wrong_password'
        ? 'The document does not open with this password.'
        : 'Enter the password that opens the document.';
    return new FieldError(tool.decrypts ? 'options.password' : `inputs[${locked}].password`, text);
  }
  const [, option, text] = /^(options\.\w+)[\w.]*:? (.*)/s.exec(message) ?? [];
  return option && text
    ? new FieldError(option, asSentence(inPlainWords(text)))
    : new FieldError('', explainJobError(error));
}

function ToolForm({ tool, files }: { tool: ToolEntry; files: Document[] }): ReactNode {
  const [, navigate] = useLocation();
  const foot = useRef<HTMLDivElement>(null);
  const [password, setPassword] = useState<string>();
  const { options, common_options } = tool;
  // The library holds only PDFs, so other kinds of file are sent with the job.
  const otherFiles = {
    max: tool.joins_documents ? Number.POSITIVE_INFINITY : 1,
    description: 'a file from this computer',
  };
  const extras = tool.reads === 'any' ? otherFiles : tool.extras;
  const names = Object.keys(options.properties ?? {});
  const first = names.filter((name) => common_options.includes(name));
  const rest = names.filter((name) => !first.includes(name));
  // A document that a job protected has a page count, so any document may turn out to need its password.
  const passwordFields = (required: boolean): ReactNode =>
    files.map(
      ({ id, name, pages }, index) =>
        (pages === null) === required &&
        !tool.decrypts && (
          <Input
            // biome-ignore lint/suspicious/noArrayIndexKey: a document can be in the list twice
            key={`${id}${index}`}
            label={`Password of ${name}`}
            name={`inputs[${index}].password`}
            type="password"
            autoComplete="new-password"
            required={required}
            hint={!required && 'Only if it needs one to be opened.'}
            onBlur={({ target }) => index === 0 && setPassword(target.value || undefined)}
          />
        ),
    );

  const form = useForm({
    async submit(values) {
      const uploads = (values.getAll('inputs') as File[])
        .filter(({ name }) => name)
        .map((data) => ({ name: data.name, data }));
      const job = {
        tool: tool.name,
        options: readOption(values, 'options', options) ?? {},
        inputs: [
          ...files.map(({ id }, index) => ({
            document_id: id,
            password: values.get(`inputs[${index}].password`) || undefined,
          })),
          ...uploads.map(({ name }) => ({ upload: name })),
        ],
        save: values.has('save'),
      } as NewJob;
      const create = (call = {}): Promise<Job> => api.jobs.create(job, { ...call, files: uploads });
      const title = uploads.map(({ name }) => name).join(', ');
      const { id } = await (title ? trackUpload(title, create, () => foot.current !== null) : create());
      // The job exists, so a failure to read it must not invite a second one.
      const started = await api.jobs.get(id, { wait: WAIT_SECONDS }).catch(() => undefined);
      if (started?.error) throw refusalOf(started.error, tool, files);
      return id;
    },
    onDone: (id) => foot.current && navigate(`/jobs/${id}`),
  });

  return (
    <SourceDocument value={files[0] && { file: files[0], password }}>
      <Form state={form} className="options">
        {passwordFields(true)}
        <OptionFields at="options" schema={options} names={first} />
        {extras && (
          <Input
            label={words(extras.description.split('. ')[0] as string)}
            name="inputs"
            type="file"
            required={files.length === 0}
            multiple={extras.max > 1}
            hint={extras.max > 1 && 'You can choose several.'}
          />
        )}
        <details className="fold">
          <summary>More options</summary>
          <div className="options">
            {passwordFields(false)}
            <OptionFields at="options" schema={options} names={rest} />
          </div>
        </details>
        <FieldGroup name="save" label="Keep the result" hidesLabel>
          <Choice name="save">Keep the resulting PDFs under Documents</Choice>
        </FieldGroup>
        <FormFailure />
        <div ref={foot} className="row">
          <button type="submit" className="primary" aria-disabled={form.isPending}>
            {form.isPending ? 'Running…' : 'Run'}
          </button>
          <small>The original stays as it is.{!testMode && ' This counts as one job.'}</small>
        </div>
      </Form>
    </SourceDocument>
  );
}

/** The documents and the tool are part of the address. */
export function RunToolPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const tools = useTools();
  const tool = tools.data?.find(({ name }) => name === params.get('tool'));
  const ids = params.getAll('document').slice(0, tool?.joins_documents ? undefined : 1);
  const documents = useQuery({
    queryKey: ['documents to work on', ids],
    queryFn: () => Promise.all(ids.map((id) => api.documents.get(id))),
    placeholderData: (before) => before,
  });
  const files = documents.data ?? [];
  const [file] = files;
  const show = (documentIds: string[], name?: string): void =>
    setParams([...documentIds.map((id) => ['document', id]), ...(name ? [['tool', name]] : [])], {
      replace: name === tool?.name,
    });

  return (
    <Page
      title={tool ? words(tool.name) : 'Run a tool'}
      lead={tool && `${tool.summary}.`}
      back={file ? [`/documents/${file.id}`, file.name] : ['/jobs', 'Jobs']}
      actions={
        tool && (
          <button type="button" onClick={() => show(ids)}>
            Choose another tool
          </button>
        )
      }
    >
      <div className={tool ? 'split' : 'stack'}>
        <div className="stack">
          <Section title={tool?.joins_documents ? 'Documents' : 'Document'}>
            <Failure error={documents.error} />
            <DocumentList
              files={files}
              takesSeveral={Boolean(tool?.joins_documents)}
              onChange={(next) => show(next, tool?.name)}
            />
          </Section>
          {tool && (file || tool.reads === 'any') && <ToolForm key={tool.name} tool={tool} files={files} />}
          {tool && tool.reads !== 'any' && ids.length === 0 && (
            <Notice tone="warn">Choose a document, and this tool's options appear.</Notice>
          )}
          {!tool && (
            <Section title="Tool">
              <Loaded query={tools}>
                {(all) => (
                  <div className="tool-cards">
                    {all
                      .filter(({ reads }) => reads !== 'assets')
                      .map(({ name, summary }) => (
                        <button key={name} type="button" onClick={() => show(ids, name)}>
                          <strong>{words(name)}</strong> <small>{summary}</small>
                        </button>
                      ))}
                  </div>
                )}
              </Loaded>
            </Section>
          )}
        </div>
        {tool && file && (
          <Section title="The original">
            <Preview id={file.id} file={file} />
          </Section>
        )}
      </div>
    </Page>
  );
}
