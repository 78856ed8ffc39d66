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
