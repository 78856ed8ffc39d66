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
