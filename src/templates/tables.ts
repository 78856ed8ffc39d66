import type { Ddl } from '../platform/database/index.js';

export interface TemplateRow {
  id: number;
  account_id: string;
  livemode: number;
  name: string;
  created_at: number;
  updated_at: number;
  /** JSON text, as is `sample_data`. */
  options: string;
  sample_data: string | null;
  header: string | null;
  footer: string | null;
  html: string;
}

declare module '../platform/database/database.js' {
  interface Tables {
    templates: TemplateRow;
    /** One row, with the last id. It never goes down, so a deleted template's id never names another. */
    template_counter: { id: number; last_id: number };
  }
}

// The large columns come last, so that SQLite lists templates without reading through them.
export const templateTables = ({ key }: Ddl): string => `
  create table templates (
    id bigint primary key, account_id ${key} not null, livemode smallint not null, name text not null,
    created_at bigint not null, updated_at bigint not null, options text not null, sample_data text,
    header text, footer text, html text not null
  );
  create index templates_by_owner on templates (account_id, livemode, id);
  create table template_counter (id smallint primary key, last_id bigint not null);
`;
