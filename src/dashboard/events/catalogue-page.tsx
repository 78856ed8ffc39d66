import type { ReactNode } from 'react';
import { PROFILES, useEventTypes } from '../api/queries.js';
import { Code } from '../ui/code.js';
import { Options } from '../ui/field.js';
import { useParam } from '../ui/listing.js';
import { Loaded } from '../ui/states.js';
import { EventsFrame } from './event-pages.js';

export function CataloguePage(): ReactNode {
  const [profile, setProfile] = useParam('profile', 'standard');
  return (
    <EventsFrame>
      <label className="row">
        Names and samples in the profile
        <select value={profile} onChange={(event) => setProfile(event.target.value)}>
          <Options values={PROFILES} />
        </select>
      </label>
      <Loaded query={useEventTypes(profile)}>
        {(types) => (
          <div className="catalogue">
            {types.map(({ type, description, sample, schema }) => (
              <details key={type} className="panel">
                <summary>
                  <code>{type}</code>
                  <span className="muted">{description}</span>
                </summary>
                <div className="split">
                  <Code title="Sample" text={JSON.stringify(sample)} />
                  <Code title="Schema" text={JSON.stringify(schema)} />
                </div>
              </details>
            ))}
          </div>
        )}
      </Loaded>
    </EventsFrame>
  );
}
