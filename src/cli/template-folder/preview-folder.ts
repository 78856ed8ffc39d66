import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NewJob, Paperhook } from '../../client/index.js';
import { describeJobError } from '../advice.js';
import { readJson } from '../read-input.js';
import { note } from '../terminal.js';
import { listFiles } from './list-files.js';
import { type Preview, startPreviewServer } from './preview-server.js';
import { readTemplateFolder } from './read-folder.js';

const POLL_MS = 250;

async function renderPreview(client: Paperhook, folder: string, data: string | undefined): Promise<Preview> {
  const { html, header, footer, options, sample_data, files } = (await readTemplateFolder(folder)).body;
  const { id } = await client.jobs.create({
    tool: 'render',
    options: { ...options, twig: html, header, footer, data: data ? await readJson(data, '--data') : sample_data },
    inputs: Object.entries(files).map(([name, file]) => ({ name, ...file })),
    preview: true,
  } as NewJob);
  const { outputs, error, warnings } = await client.jobs.wait(id);
  if (error || !outputs[0]) return { error: error ? describeJobError(error) : `${id} did not finish.`, warnings };
  return { pdf: Buffer.from(await (await client.download(outputs[0])).arrayBuffer()), warnings };
}

/**
 * A value that changes whenever a file that would be sent changes. Polling it is cheap, since a template has few files.
 * Unlike a file watcher, it works on every system, in a container's shared folder, and with editors that save by
 * renaming.
 */
async function fingerprintOf(folder: string, data: string | undefined): Promise<string> {
  const paths = [...(await listFiles(folder)).values()].map(({ path }) => path);
  if (data?.startsWith('@')) paths.push(data.slice(1));
  const stats = await Promise.all(paths.map((path) => stat(path)));
  return JSON.stringify([paths, stats.map(({ ctimeMs, mtimeMs, size }) => [ctimeMs, mtimeMs, size])]);
}

/** Renders the folder after each save, until the process is ended. `client` must be in test mode. */
export async function previewFolder(
  client: Paperhook,
  folder: string,
  { port, data }: { port: number; data?: string },
  onListening: (url: string) => void,
): Promise<never> {
  await stat(folder);
  const server = await startPreviewServer(port);
  onListening(server.url);
  for (let shown: string | undefined; ; await sleep(POLL_MS)) {
    const current = await fingerprintOf(folder, data).catch(({ message }: Error) => message);
    if (current === shown) continue;
    shown = current;
    const preview = await renderPreview(client, folder, data).catch(
      ({ message }: Error): Preview => ({ error: message, warnings: [] }),
    );
    server.show(preview);
    for (const warning of preview.warnings) note(`warning: ${warning}`);
    note(preview.error ? `error: ${preview.error}` : 'Rendered.');
  }
}
