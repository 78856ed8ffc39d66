import type { Ddl } from '../platform/database/index.js';

export interface DocumentRow {
  id: string;
  account_id: string;
  livemode: number;
  name: string;
  file_key: string;
  size: number;
  pages: number | null;
  content_type: string;
  created_at: number;
}

declare module '../platform/database/database.js' {
  interface Tables {
    documents: DocumentRow;
  }
}

export const documentTables = ({ key }: Ddl): string => `
  create table documents (
    id ${key} primary key, account_id ${key} not null, livemode smallint not null, name text not null,
    file_key text not null, size bigint not null, pages integer, content_type text not null, created_at bigint not null
  );
  create index documents_by_owner on documents (account_id, livemode, id);
`;
