import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ToolContext, ToolInput } from '../../src/pdf/tool.js';
import { pageCount } from './pdf-judges.js';
import { printHtml } from './renderer.js';

/** A context with a real browser, and a folder that is removed when the test ends. */
export function convertContext(overrides: Partial<ToolContext> = {}): ToolContext {
  const scratchDir = mkdtempSync(join(tmpdir(), 'paperhook-convert-'));
  onTestFinished(() => rmSync(scratchDir, { recursive: true }));
  return {
    maxPages: 10_000,
    scratchDir,
    restartTimeLimit() {},
    async printHtml(html, options) {
      const bytes = await printHtml(html, options);
      return { bytes, pages: pageCount(bytes), warnings: [] };
    },
    ...overrides,
  };
}

export const file = (name: string, content: string | Uint8Array): ToolInput => ({ name, bytes: Buffer.from(content) });
