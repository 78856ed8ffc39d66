import { compileTemplate } from './compile-template.js';
import { createExecutor, maxOutputBytes, outputTooLarge, type Progress } from './create-executor.js';
import { environment } from './environment.js';
import { LimitError, type Report } from './handler.js';
import type { Outcome, Part, Task, TemplateParts } from './messages.js';
import { FaultAtLine, maxGaps } from './missing.js';
import { readData } from './read-data.js';
import { withoutStrict } from './strictness.js';

const partNames = { html: 'template', header: 'header', footer: 'footer' } as const;

type TwingFailure = Error & { rootMessage?: string; previous?: Error; location?: { line?: number } };

const atLine = (line: number, part: Part, sentence: string): string =>
  `Line ${line} of the ${part}: ${sentence.slice(0, 500).replace(/(?<![.?])$/, '.')}`;

function failure(error: TwingFailure, code: string, part: Part, lastLine: number): Outcome {
  const cause = error.previous ?? error;
  const line = cause instanceof FaultAtLine ? cause.line : (error.location?.line ?? lastLine);
  const sentence = /call stack/.test(cause.message)
    ? 'It nests too deeply. Look for a macro that calls itself without end.'
    : error.rootMessage
      ? error.message.replace(/ in "\w+" at line \w+, column \w+([.?]?)$/, '$1')
      : error.message;
  const message = atLine(line, part, sentence);
  return { failure: { code: cause instanceof LimitError ? cause.code : code, message, place: { part, line } } };
}

export function runTask({ parts, data, strict, timeoutMs, leftMs }: Task): Outcome {
  const progress: Progress = { line: 1 };
  const warnings = new Set<string>();
  let part: Part = 'template';
  const report: Report = (line, sentence) => {
    if (strict) throw new FaultAtLine(line, sentence);
    if (warnings.size < maxGaps) warnings.add(atLine(line, part, sentence));
  };
  const nodeExecutor = createExecutor(progress, report, timeoutMs, leftMs);
  const variables = readData(data ?? '{}') as Map<string, unknown>;
  const filled: TemplateParts = { html: '' };
  for (const field of ['html', 'header', 'footer'] as const) {
    const source = parts[field];
    if (typeof source !== 'string') continue;
    let code = 'template_syntax_error';
    part = partNames[field];
    progress.line = 1;
    try {
      const template = compileTemplate(source);
      if (!data) continue;
      code = 'template_error';
      const fill = (): string => template.render(environment, new Map(variables), { nodeExecutor });
      const text = strict ? fill() : withoutStrict((sentence) => report(progress.line, sentence), fill);
      if (Buffer.byteLength(text) > maxOutputBytes) throw outputTooLarge();
      filled[field] = text;
    } catch (error) {
      return failure(error as TwingFailure, code, part, progress.line);
    }
  }
  return { filled: { ...filled, warnings: [...warnings] } };
}
