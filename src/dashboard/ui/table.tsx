import type { ReactNode } from 'react';

interface Column<Item> {
  cell(item: Item): ReactNode;
  /** `main` takes the spare width and holds the row's link; `end` is for numbers; `actions` has no visible heading. */
  kind?: 'main' | 'end' | 'actions';
  /** Left out at phone width. */
  wide?: boolean;
}

export type Columns<Item> = Record<string, Column<Item>>;

export function Table<Item extends { id: string | number }>({
  items,
  columns,
}: {
  items: Item[];
  columns: Columns<Item>;
}): ReactNode {
  const entries = Object.entries(columns);
  const classOf = ({ kind, wide }: Column<Item>): string => `${kind ?? ''} ${wide ? 'wide' : ''}`;
  return (
    <table>
      <thead>
        <tr>
          {entries.map(([name, column]) => (
            <th key={name} scope="col" className={classOf(column)}>
              {column.kind === 'actions' ? <span className="unseen">{name}</span> : name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={item.id}>
            {entries.map(([name, column]) => (
              <td key={name} className={classOf(column)}>
                {column.cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
