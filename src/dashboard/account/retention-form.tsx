import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { AccountRetention, ChangeRetention } from '../../client/index.js';
import { sessionApi } from '../api/client.js';
import { Form, FormFailure, Input, Select, useForm } from '../ui/form.js';
import { inWholeUnits, period, type TimeUnit, UNIT_SECONDS } from '../ui/format.js';
import { Section } from '../ui/page.js';
import { Loaded, toast } from '../ui/states.js';

const FIELDS = [
  { name: 'outputs_seconds', subject: 'jobs and their outputs', max: 'max_seconds' },
  { name: 'events_seconds', subject: 'events and deliveries', max: 'max_seconds' },
  { name: 'signature_requests_seconds', subject: 'finished signature requests', max: 'max_signature_requests_seconds' },
] as const;

function readSeconds(form: FormData, name: string): number | null {
  const unit = form.get(`${name}_unit`) as TimeUnit;
  return form.get(name) ? Math.round(Number(form.get(name)) * UNIT_SECONDS[unit]) : null;
}

function readChanges(form: FormData, retention: AccountRetention): ChangeRetention {
  const changed = FIELDS.filter(({ name }) => readSeconds(form, name) !== retention[name]);
  return Object.fromEntries(changed.map(({ name }) => [name, readSeconds(form, name)]));
}

/** The bounds are left to the server, since the browser would state them as bare numbers. */
function PeriodField({ field, retention }: { field: (typeof FIELDS)[number]; retention: AccountRetention }): ReactNode {
  const { name, subject } = field;
  const [seconds, least, most] = [retention[name], period(retention.min_seconds), retention[field.max]];
  const [amount, unit] = seconds === null ? ['', 'day'] : inWholeUnits(seconds);
  // Seconds are offered only to show a time that was set through the API.
  const units = Object.keys(UNIT_SECONDS).filter((other) => other !== 'second' || other === unit);
  return (
    <div className="pair with-unit">
      <Input
        label={`Keep ${subject} for`}
        name={name}
        type="number"
        step="any"
        // Empty would bring back the default, which can be shorter and so remove data.
        required={most !== null}
        defaultValue={amount}
        hint={most === null ? `At least ${least}. Empty keeps them for good.` : `From ${least} to ${period(most)}.`}
      />
      <Select label="Unit" aria-label={`Unit for ${subject}`} name={`${name}_unit`} defaultValue={unit}>
        {units.map((value) => (
          <option key={value} value={value}>{`${value}s`}</option>
        ))}
      </Select>
    </div>
  );
}

export function RetentionForm(): ReactNode {
  const query = useQuery({
    queryKey: ['retention'],
    queryFn: () => sessionApi.account.retention(),
    refetchOnWindowFocus: false,
  });
  const form = useForm({
    async submit(values) {
      await sessionApi.account.updateRetention(readChanges(values, query.data as AccountRetention));
      await query.refetch();
    },
    onDone: () => toast('Retention changed.'),
  });
  return (
    <Loaded query={query}>
      {(retention) => (
        <Form key={JSON.stringify(retention)} state={form} className="settings">
          <Section title="Retention">
            <p>A shorter time also removes what is already stored, within minutes and for good.</p>
            {FIELDS.map((field) => (
              <PeriodField key={field.name} field={field} retention={retention} />
            ))}
          </Section>
          <FormFailure />
          <div>
            <button type="submit" aria-disabled={form.isPending}>
              Change retention
            </button>
          </div>
        </Form>
      )}
    </Loaded>
  );
}
