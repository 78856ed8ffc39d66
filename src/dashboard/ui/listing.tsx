import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { words } from './format.js';
import { Empty, Loaded } from './states.js';
import { type Columns, Table } from './table.js';

const PAGE_SIZE = 25;

interface Props<Item, Query> {
  name: string;
  /** The filters of the address that `read` is given. */
  filters?: (keyof Query & string)[];
  read(query: Query & { limit: number; cursor?: string }): Promise<{ data: Item[]; next_cursor: string | null }>;
  columns: Columns<Item>;
  empty: ReactNode;
  refresh?: number;
}

/** A paged table whose filters and page are in the address. */
export function Listing<Item extends { id: string | number }, Query = object>(props: Props<Item, Query>): ReactNode {
  const { name, filters = [], read, columns, empty, refresh } = props;
  const [params, setParams] = useSearchParams();
  const chosen = Object.fromEntries(
    [...filters, 'cursor'].filter((key) => params.get(key)).map((key) => [key, params.get(key)]),
  );
  const query = useQuery({
    queryKey: ['list', name, chosen],
    queryFn: () => read({ ...(chosen as Query), limit: PAGE_SIZE }),
    refetchInterval: refresh,
    placeholderData: keepPreviousData,
  });
  const cursor = params.get('cursor') ?? '';
  // Cursors lead only forward, so the way back is kept with the browser's history.
  const trail: string[] = history.state?.trail ?? [];
  const turnTo = (next: string, nextTrail: string[]): void =>
    setParams(withParam(params, 'cursor', next), { state: { trail: nextTrail } });

  return (
    <Loaded query={query}>
      {({ data, next_cursor }) => (
        <div className="listing" aria-busy={query.isPlaceholderData}>
          {data.length > 0 && <Table items={data} columns={columns} />}
          {data.length === 0 &&
            (Object.keys(chosen).length > 0 ? (
              <Empty title="Nothing matches">Change or clear the filters.</Empty>
            ) : (
              empty
            ))}
          {(cursor || next_cursor) && (
            <nav className="row pager" aria-label="Pages">
              <button
                type="button"
                aria-disabled={!cursor}
                onClick={() => cursor && turnTo(trail.at(-1) ?? '', trail.slice(0, -1))}
              >
                Previous
              </button>
              <button
                type="button"
                aria-disabled={!next_cursor}
                onClick={() => next_cursor && next_cursor !== cursor && turnTo(next_cursor, [...trail, cursor])}
              >
                Next
              </button>
            </nav>
          )}
        </div>
      )}
    </Loaded>
  );
}

/** Any change leads back to the first page. */
function withParam(params: URLSearchParams, name: string, value: string): URLSearchParams {
  const next = new URLSearchParams(params);
  next.delete('cursor');
  if (value) next.set(name, value);
  else next.delete(name);
  return next;
}

export function useParam(name: string, fallback = ''): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  return [params.get(name) || fallback, (value) => setParams(withParam(params, name, value))];
}

export function Filter({ name, values }: { name: string; values: string[] }): ReactNode {
  const [value, setValue] = useParam(name);
  return (
    <select aria-label={words(name)} value={value} onChange={(event) => setValue(event.target.value)}>
      <option value="">Any {name}</option>
      {values.map((option) => (
        <option key={option} value={option}>
          {words(option)}
        </option>
      ))}
    </select>
  );
}
