import { isoTime } from '../platform/clock.js';
import type { Reader, Transaction } from '../platform/database/index.js';
import type { Context } from './context.js';
import type { SignatureEventType } from './events.js';
import type { SignatureEventData, SignatureRequest, SignerFile } from './schemas.js';
import { signUrl } from './signers/tokens.js';
import { fieldsOf, filesOf, type StoredRequest, valuesOf } from './stored-request.js';
import type { RequestRow, SignerRow } from './tables.js';

/** A file's place here is its index in a signed link. */
export const LINKED_FILES: SignerFile[] = ['signed', 'certificate', 'original'];

type Common = Omit<SignatureEventData, 'signer_id' | 'signers' | 'signed_document' | 'certificate'>;

const commonData = (request: RequestRow): Common => ({
  id: request.id,
  object: 'signature_request',
  status: request.status,
  livemode: request.livemode === 1,
  title: request.title,
  message: request.message,
  document_id: request.document_id,
  document_name: request.document_name,
  document_sha256: request.document_sha256,
  reason: request.reason,
  created_at: isoTime(request.created_at),
  expires_at: isoTime(request.expires_at),
  finished_at: isoTime(request.finished_at),
});

const signerData = (signer: SignerRow): SignatureEventData['signers'][number] => ({
  id: signer.id,
  name: signer.name,
  email: signer.email,
  order: signer.turn,
  status: signer.status,
  asked_at: isoTime(signer.asked_at),
  viewed_at: isoTime(signer.viewed_at),
  signed_at: signer.status === 'signed' ? isoTime(signer.answered_at) : null,
  declined_at: signer.status === 'declined' ? isoTime(signer.answered_at) : null,
});

function fileData(request: RequestRow, kind: SignerFile): SignatureEventData['certificate'] {
  const file = filesOf(request)[kind];
  return file ? { size: file.size, sha256: file.sha256 } : null;
}

export async function announce(
  { webhooks }: Context,
  tx: Transaction,
  type: SignatureEventType,
  request: StoredRequest,
  signer?: SignerRow,
): Promise<void> {
  const data: SignatureEventData = {
    ...commonData(request),
    signer_id: signer?.id ?? null,
    signers: request.signers.map(signerData),
    signed_document: fileData(request, 'signed'),
    certificate: fileData(request, 'certificate'),
  };
  await webhooks.publish(tx, { accountId: request.account_id, livemode: data.livemode }, [{ type, data }]);
}

export async function presentRequests(
  context: Context,
  reader: Reader,
  requests: StoredRequest[],
): Promise<SignatureRequest[]> {
  const mailIds = requests.flatMap(({ signers }) => signers.flatMap((row) => row.copy_id ?? row.invitation_id ?? []));
  const mails = await context.mail.states(reader, mailIds);

  return requests.map((request) => {
    const pending = request.status === 'pending';
    const linked = (kind: SignerFile): SignatureRequest['certificate'] => {
      const file = fileData(request, kind);
      return file && { ...file, ...context.links.fresh(request.id, LINKED_FILES.indexOf(kind)) };
    };
    return {
      ...commonData(request),
      signers: request.signers.map((signer) => {
        const mail = mails.get(signer.copy_id ?? signer.invitation_id ?? '');
        return {
          ...signerData(signer),
          fields: fieldsOf(signer),
          values: valuesOf(signer),
          sign_url: pending && signer.status === 'pending' ? signUrl(context, signer) : null,
          mail: mail ? { kind: signer.copy_id ? 'copy' : 'invitation', ...mail } : null,
        };
      }),
      sealing:
        pending && request.all_signed_at ? { failures: request.sealing_failures, error: request.sealing_error } : null,
      original_document: linked('original'),
      signed_document: linked('signed'),
      certificate: linked('certificate'),
    };
  });
}

export const presentRequest = async (
  context: Context,
  reader: Reader,
  request: StoredRequest,
): Promise<SignatureRequest> => (await presentRequests(context, reader, [request]))[0] as SignatureRequest;
