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
