import type { ReactNode } from 'react';
import type { CreateEndpoint, Endpoint } from '../../client/index.js';
import { headerLines } from '../ui/code.js';
import { Choice, Input, TextArea } from '../ui/field.js';
import { textOf } from '../ui/format.js';

const textsOf = (endpoint?: Endpoint): Record<string, string> => ({
  timeout_seconds: String(endpoint?.timeout_seconds ?? ''),
  max_in_flight: String(endpoint?.max_in_flight ?? 32),
  rate_limit: String(endpoint?.rate_limit ?? ''),
  retry_schedule: endpoint ? endpoint.retry_schedule.join(', ') : '',
  headers: headerLines(endpoint?.headers ?? {}),
});

function readSchedule(text: string): number[] {
  const waits = (text.match(/[^\s,;]+/g) ?? []).map(Number);
  if (waits.some(Number.isNaN)) throw new Error('Retry schedule: give seconds, such as 5, 300, 1800.');
  return waits;
}

function readHeader(line: string): [string, string] {
  const colon = line.indexOf(':');
  if (colon < 1) throw new Error('Headers: write each line as Name: value.');
  return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}

/** Gives only what was changed, so that an untouched field goes on following the profile. */
export function readTuning(form: FormData, endpoint?: Endpoint): Partial<CreateEndpoint> {
  const before = textsOf(endpoint);
  const changed = <Value,>(name: string, read: (text: string) => Value): Value | undefined =>
    textOf(form, name) === before[name] ? undefined : read(textOf(form, name));
  const orNull = (text: string): number | null => (text ? Number(text) : null);
  return {
    timeout_seconds: changed('timeout_seconds', orNull),
    max_in_flight: changed('max_in_flight', Number),
    rate_limit: changed('rate_limit', orNull),
    retry_schedule: changed('retry_schedule', (text) => (text ? readSchedule(text) : null)),
    headers: changed('headers', (text) => Object.fromEntries((text.match(/\S.*/g) ?? []).map(readHeader))),
    ordered: form.has('ordered'),
  };
}

export function TuningFields({ endpoint }: { endpoint?: Endpoint }): ReactNode {
  const texts = textsOf(endpoint);
  const named = (name: string): { name: string; defaultValue?: string } => ({ name, defaultValue: texts[name] });
  return (
    <>
      <div className="pair">
        <Input
          label="Timeout in seconds"
          {...named('timeout_seconds')}
          type="number"
          step="any"
          placeholder="As the profile has it"
        />
        <Input label="Retry schedule in seconds" {...named('retry_schedule')} placeholder="As the profile has it" />
        <Input label="Requests at once" {...named('max_in_flight')} type="number" />
        <Input label="Requests a second" {...named('rate_limit')} type="number" step="any" placeholder="No limit" />
      </div>
      <TextArea
        label="Headers"
        {...named('headers')}
        rows={2}
        hint="One a line, as Name: value. Values are never shown again; leave the stars to keep one."
      />
      <Choice name="ordered" defaultChecked={endpoint?.ordered}>
        Send one at a time, in order
      </Choice>
    </>
  );
}
