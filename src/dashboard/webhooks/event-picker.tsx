import { type ReactNode, useState } from 'react';
import { useEventTypes } from '../api/queries.js';
import { Choice, Input } from '../ui/field.js';
import { textOf } from '../ui/format.js';
import { Loaded } from '../ui/states.js';

export function readEvents(form: FormData): string[] {
  const events = [...form.getAll('events').map(String), ...textOf(form, 'patterns').split(/[\s,;]+/)].filter(Boolean);
  if (events.length === 0) throw new Error('Events: choose at least one, or all.');
  return [...new Set(events)];
}

export function EventPicker({ profile, chosen }: { profile: string; chosen: string[] }): ReactNode {
  const [all, setAll] = useState(chosen.includes('*'));
  return (
    <fieldset>
      <legend>Events</legend>
      <Loaded query={useEventTypes(profile)}>
        {(types) => {
          // `*` does not match these, so they stay on offer beside it.
          const offered = types.filter((entry) => !all || entry.by_name_only);
          const patterns = chosen.filter((name) => name !== '*' && !types.some(({ type }) => type === name));
          return (
            <>
              <Choice name="events" value="*" checked={all} onChange={() => setAll(!all)}>
                All events
              </Choice>
              {offered.length > 0 && (
                <div className="choices">
                  {offered.map(({ type }) => (
                    <Choice key={type} name="events" value={type} defaultChecked={chosen.includes(type)}>
                      <code>{type}</code>
                    </Choice>
                  ))}
                </div>
              )}
              {!all && (
                <Input
                  label="Other names or patterns"
                  name="patterns"
                  defaultValue={patterns.join(', ')}
                  placeholder="invoice.paid, batch.*"
                />
              )}
            </>
          );
        }}
      </Loaded>
    </fieldset>
  );
}
