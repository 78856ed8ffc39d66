import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import {
  createRenderer,
  createToolRunner,
  defaultLanguages,
  findBrowser,
  findOffice,
  installedModels,
  modelAdvice,
  officeAdvice,
  type ToolRunner,
} from '../../pdf/index.js';
import { builtFile } from '../../platform/built-file.js';
import { MINUTE } from '../../platform/clock.js';
import { createLog } from '../../platform/log.js';
import { createOutbound } from '../../platform/outbound/index.js';
import { findProtection } from '../../platform/processes/index.js';
import { openSqliteFile } from '../open-sqlite-file.js';
import type { Settings } from '../settings.js';
import type { Finding } from './check.js';

export function checkNode(): Finding {
  const { node } = process.versions;
  const { engines } = JSON.parse(readFileSync(builtFile('../package.json'), 'utf8'));
  if (!satisfies(node, engines.node))
    throw new Error(`This is ${node}. Install one of these versions: ${engines.node}`);
  return node;
}

export function checkSqlite(): Finding {
  const sqlite = openSqliteFile(':memory:');
  const version = sqlite.prepare<[], string>('select sqlite_version()').pluck().get();
  sqlite.close();
  return `${version}`;
}

export async function checkRendering({ browser }: Settings): Promise<Finding> {
  // A browser that does not start says why only in the log.
  const logged: { output?: string }[] = [];
  const log = await createLog('error', { write: (line) => logged.push(JSON.parse(line)) });
  const scratchDir = await mkdtemp(join(tmpdir(), 'paperhook-doctor-'));
  const outbound = createOutbound({});
  const renderer = createRenderer({ outbound, log, scratchDir, browserPath: browser, concurrency: 1 });
  try {
    const { bytes } = await renderer.render({ html: '<h1>Paperhook</h1>' }, { timeoutMs: MINUTE });
    const found = `${findBrowser(browser)} printed a test page of ${bytes.length} bytes.`;
    if (process.getuid?.() !== 0) return found;
    return { warning: `${found} As root it has no sandbox: run the server as another user.` };
  } catch (error) {
    const output = logged[0]?.output ?? '';
    // On a line of its own, since the message may end in a command to copy.
    const said = output && `\nIt said: ${output.replace(/\s+/g, ' ').trim().slice(0, 600)}`;
    throw new Error((error as Error).message + said);
  } finally {
    await renderer.close();
    await outbound.close();
    await rm(scratchDir, { recursive: true, force: true });
  }
}

const ONE_PAGE = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count 1/Kids[3 0 R]>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>> endobj
xref
0 4
0000000000 65535 f\r
0000000009 00000 n\r
0000000054 00000 n\r
0000000105 00000 n\r
trailer <</Size 4/Root 1 0 R>>
startxref
168
%%EOF`;

/** Runs a real tool as a job would, since a sandbox that starts may still hide the tool's libraries from it. */
async function runTool(
  { dataDir, limits }: Settings,
  request: Pick<Parameters<ToolRunner['run']>[0], 'tool' | 'options'>,
  name: string,
  content: string,
): Promise<void> {
  const scratchDir = await mkdtemp(join(tmpdir(), 'paperhook-doctor-'));
  const printHtml = (): Promise<never> => Promise.reject(new Error('This check prints nothing'));
  const runner = createToolRunner({
    printHtml,
    scratchDir,
    dataDir,
    concurrency: 1,
    maxPages: 1,
    memoryLimitBytes: limits.jobMemoryBytes,
  });
  try {
    const input = { name, path: join(scratchDir, name) };
    await writeFile(input.path, content);
    await runner.run({ ...request, inputs: [input] }, { timeoutMs: MINUTE });
  } finally {
    await runner.close();
    await rm(scratchDir, { recursive: true, force: true });
  }
}

export async function checkConfinement(settings: Settings): Promise<Finding> {
  await runTool(settings, { tool: 'inspect' }, 'test.pdf', ONE_PAGE).catch((error: Error) => {
    throw new Error(`A tool could not read a test file: ${String(error.cause ?? error).slice(0, 600)}`);
  });
  const protection = findProtection();
  if (protection.kind === 'bubblewrap') {
    return "A test file was read under bubblewrap. PDF tools and LibreOffice have no network, and see only their job's folder.";
  }
  const reach = protection.kind === 'namespace' ? 'have no network, but can read' : 'can reach the network and';
  const advice = 'On Debian or Ubuntu: apt-get install bubblewrap, and allow user namespaces';
  return { warning: `A test file was read. Tools ${reach} the server's files (${protection.reason}). ${advice}.` };
}

/** What fontconfig is asked for, and the Debian package that has it. */
const FONTS = [
  { name: 'Arial and Times', pattern: 'Liberation Sans', debian: 'fonts-liberation' },
  { name: 'Arabic', pattern: ':lang=ar', debian: 'fonts-noto-core' },
  { name: 'Hindi', pattern: ':lang=hi', debian: 'fonts-noto-core' },
  { name: 'Chinese', pattern: ':lang=zh-cn', debian: 'fonts-noto-cjk' },
  { name: 'emoji', pattern: ':color=true:charset=1f600', debian: 'fonts-noto-color-emoji' },
];

export function checkFonts(): Finding {
  const list = (pattern: string): string | null =>
    spawnSync('fc-list', [pattern, 'family'], { encoding: 'utf8' }).stdout;
  const install = (packages: string[]): string =>
    `On Debian or Ubuntu: apt-get install ${[...new Set(packages)].join(' ')}`;
  if (typeof list('none') !== 'string') {
    const packages = ['fontconfig', ...FONTS.map(({ debian }) => debian)];
    return { warning: `Without fontconfig, page images lack the fonts that a PDF leaves out. ${install(packages)}` };
  }
  const missing = FONTS.filter(({ pattern }) => !list(pattern));
  const names = (fonts: typeof FONTS): string => fonts.map(({ name }) => name).join(', ');
  if (missing.length === 0) return `fontconfig has fonts for ${names(FONTS)}.`;
  return { warning: `There is no font for ${names(missing)}. ${install(missing.map(({ debian }) => debian))}` };
}

export async function checkOffice(settings: Settings): Promise<Finding> {
  const program = findOffice();
  if (!program) return { warning: `Office files cannot be converted. ${officeAdvice()}` };
  return runTool(settings, { tool: 'convert', options: { to: 'pdf' } }, 'test.rtf', '{\\rtf1 Paperhook}').then(
    () => `${program} converted a test file.`,
    (error: Error) => ({ warning: error.message }),
  );
}

export function checkOcr(): Finding {
  const models = installedModels();
  const missing = defaultLanguages.filter((name) => !models.has(name));
  if (missing.length > 0) throw new Error(`There is no model for ${missing.join(', ')}. Run npm install again.`);
  const others = [...models.keys()].filter((name) => !defaultLanguages.includes(name)).sort();
  const more =
    others.length > 0 ? `"languages" can also name ${others.join(', ')}.` : `To add one: ${modelAdvice('pol')}.`;
  return `It reads ${defaultLanguages.join(', ')} by default. ${more}`;
}
