export { type SignatureEventType, signatureEventTypes } from './events.js';
export type {
  CreateSignatureRequest,
  SignatureEventData,
  SignatureField,
  SignatureRequest,
  SignatureRequestStatus,
  Signer,
} from './schemas.js';
