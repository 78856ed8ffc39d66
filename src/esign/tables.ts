import type { Ddl } from '../platform/database/index.js';
import type { SignatureRequestStatus, Signer } from './schemas.js';

export interface RequestRow {
  id: string;
  account_id: string;
  livemode: number;
  status: SignatureRequestStatus;
  title: string;
  message: string | null;
  sender_name: string | null;
  sender_email: string | null;
  document_id: string;
  document_name: string;
  document_sha256: string;
  /** JSON: a `KeptFile` for each of `original`, `signed` and `certificate` that exists. */
  files: string;
  reason: string | null;
  created_at: number;
  expires_at: number;
  /** The time of the last signature. From then on the request can only complete. */
  all_signed_at: number | null;
  sealing_failures: number;
  sealing_error: string | null;
  finished_at: number | null;
}

export interface SignerRow {
  id: string;
  request_id: string;
  name: string;
  email: string;
  turn: number;
  status: Signer['status'];
  /** JSON. */
  fields: string;
  /** Both are null until the signer's turn, so that no link exists to sign out of turn with. */
  token_hash: string | null;
  sealed_token: string | null;
  invitation_id: string | null;
  copy_id: string | null;
  asked_at: number | null;
  viewed_at: number | null;
  viewed_from: string | null;
  /** When, from which address and with which browser they signed or declined. */
  answered_at: number | null;
  answered_from: string | null;
  user_agent: string | null;
  typed_name: string | null;
  /** A drawn signature, until it is in the sealed document. */
  image_key: string | null;
  /** JSON. */
  text_values: string | null;
}

declare module '../platform/database/database.js' {
  interface Tables {
    signature_requests: RequestRow;
    signers: SignerRow;
    /** Apart from the request, which is read often: JSON of up to 10,000 sizes. */
    signature_pages: { id: string; sizes: string };
  }
}

export const esignTables = ({ key }: Ddl): string => `
  create table signature_requests (
    id ${key} primary key, account_id ${key} not null, livemode smallint not null, status text not null,
    title text not null, message text, sender_name text, sender_email text,
    document_id text not null, document_name text not null, document_sha256 text not null, files text not null,
    reason text, created_at bigint not null, expires_at bigint not null, all_signed_at bigint,
    sealing_failures integer not null, sealing_error text, finished_at bigint
  );
  create index signature_requests_by_owner on signature_requests (account_id, livemode, id);
  create index signature_requests_by_status on signature_requests (account_id, livemode, status, id);
  create index signature_requests_by_expiry on signature_requests (account_id, status, expires_at);
  create table signers (
    id ${key} primary key, request_id ${key} not null, name text not null, email text not null, turn integer not null,
    status text not null, fields text not null, token_hash ${key} unique, sealed_token text,
    invitation_id text, copy_id text, asked_at bigint, viewed_at bigint, viewed_from text,
    answered_at bigint, answered_from text, user_agent text, typed_name text, image_key text, text_values text
  );
  create index signers_by_request on signers (request_id, id);
  create table signature_pages (id ${key} primary key, sizes text not null);
`;
