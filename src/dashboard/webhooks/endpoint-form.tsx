import { type ReactNode, useState } from 'react';
import type { CreateEndpoint, Endpoint } from '../../client/index.js';
import { testMode } from '../api/client.js';
import { PROFILES, useAccount, useAllTemplates } from '../api/queries.js';
import { FormDialog } from '../ui/dialog.js';
import { Input, Options, Select } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Failure } from '../ui/states.js';
import { EventPicker, readEvents } from './event-picker.js';
import { readTuning, TuningFields } from './tuning-fields.js';

interface Props<Result> {
  /** The one to change. */
  endpoint?: Endpoint;
  title: string;
  verb: string;
  submit(settings: CreateEndpoint): Promise<Result>;
  onDone?(result: Result): void;
  onClose(): void;
}

export function EndpointForm<Result>({ endpoint, submit, ...dialog }: Props<Result>): ReactNode {
  const account = useAccount().data;
  const [profile, setProfile] = useState(endpoint?.profile ?? account?.default_profile ?? 'standard');
  const templates = useAllTemplates();
  const kept = endpoint?.template_id;
  const read = (form: FormData): CreateEndpoint => ({
    name: textOf(form, 'name') || null,
    url: textOf(form, 'url'),
    profile,
    events: readEvents(form),
    template_id: Number(form.get('template_id')) || null,
    mode: (textOf(form, 'mode') as Endpoint['mode']) || undefined,
    ...readTuning(form, endpoint),
  });

  return (
    <FormDialog {...dialog} wide submit={async (form) => submit(read(form))}>
      <Input
        label="Name"
        name="name"
        maxLength={200}
        defaultValue={endpoint?.name ?? ''}
        placeholder="Optional, such as Billing"
      />
      <Input
        label="Address"
        name="url"
        type="url"
        required
        defaultValue={endpoint?.url}
        placeholder="https://example.com/hooks"
      />
      <div className="pair">
        <Select
          label="Profile"
          value={profile}
          disabled={Boolean(endpoint)}
          onChange={(event) => setProfile(event.target.value)}
          hint="The format of bodies and signatures. It cannot be changed later."
        >
          <Options values={PROFILES} />
        </Select>
        <Select
          label="Template"
          name="template_id"
          defaultValue={kept ?? ''}
          hint="With one chosen, only its renders are sent."
        >
          <option value="">All templates</option>
          {kept && (
            <option value={kept}>{templates.data?.find(({ id }) => id === kept)?.name ?? `Template ${kept}`}</option>
          )}
          {templates.data?.map(
            ({ id, name }) =>
              id !== kept && (
                <option key={id} value={id}>
                  {name}
                </option>
              ),
          )}
        </Select>
      </div>
      <Failure error={templates.error} />
      <EventPicker key={profile} profile={profile} chosen={endpoint?.events ?? ['*']} />
      <details className="fold">
        <summary>Advanced</summary>
        {!testMode && (
          <Select label="Mode" name="mode" defaultValue={endpoint?.mode ?? ''}>
            {!endpoint && <option value="">As the profile has it</option>}
            <option value="live">Live events</option>
            <option value="test">Test events</option>
            <option value="both">Both</option>
          </Select>
        )}
        <TuningFields endpoint={endpoint} />
      </details>
    </FormDialog>
  );
}
