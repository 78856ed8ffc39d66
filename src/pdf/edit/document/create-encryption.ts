// The standard security handler, revision 6 (AES-256): ISO 32000-2, section 7.6.4.
import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { type PdfDict, PdfString } from '@libpdf/core';
import { dict } from './objects.js';

export interface Encryption {
  dict: PdfDict;
  encrypt(bytes: Uint8Array): Buffer;
}

/**
 * The key that encrypts the content, and the entries from which the user's and the owner's password each recover it.
 */
type Keys = Record<'fileKey' | 'U' | 'UE' | 'O' | 'OE', Uint8Array>;

export interface Protection {
  /** The password that opens the file. Empty if anyone can open it, and it only has restrictions. */
  password: string;
  /** A set bit allows something, such as printing. */
  flags: number;
  keys: Keys;
  /** The restrictions came from a file whose owner password could not be carried over. */
  lostOwnerPassword?: boolean;
}

function encryptBlocks(key: Uint8Array, data: Buffer, vector: Buffer = Buffer.alloc(16)): Buffer {
  return createCipheriv(`aes-${key.length * 8}-cbc`, key, vector)
    .setAutoPadding(false)
    .update(data);
}

/** Algorithm 2.B. */
function hashPassword(password: Buffer, salt: Buffer, userEntry: Buffer): Buffer {
  let key = createHash('sha256').update(password).update(salt).update(userEntry).digest();
  for (let round = 1; ; round++) {
    const sequence = Buffer.concat([password, key, userEntry]);
    const mixed = encryptBlocks(
      key.subarray(0, 16),
      Buffer.alloc(sequence.length * 64, sequence),
      key.subarray(16, 32),
    );
    const choice = mixed.subarray(0, 16).reduce((sum, byte) => sum + byte, 0) % 3;
    key = createHash(`sha${256 + choice * 128}`)
      .update(mixed)
      .digest();
    if (round >= 64 && mixed.readUInt8(mixed.length - 1) <= round - 32) return key.subarray(0, 32);
  }
}

/** Algorithms 8 and 9: an entry that checks the password, and the file's key wrapped by it. */
function passwordEntries(
  text: string,
  fileKey: Buffer,
  userEntry: Buffer = Buffer.alloc(0),
): { check: Buffer; wrappedKey: Buffer } {
  const password = Buffer.from(text).subarray(0, 127);
  const [checkSalt, keySalt] = [randomBytes(8), randomBytes(8)];
  return {
    check: Buffer.concat([hashPassword(password, checkSalt, userEntry), checkSalt, keySalt]),
    wrappedKey: encryptBlocks(hashPassword(password, keySalt, userEntry), fileKey),
  };
}

/**
 * The standard stores a password in normal form, so "m²" is "m2", but PDFium, poppler and qpdf compare what was typed.
 * Where the user and the owner share a password, the user's entry holds it as typed, so that either form opens the file.
 */
export function createKeys(password: string, ownerPassword: string): Keys {
  const fileKey = randomBytes(32);
  const [normal, ownerNormal] = [password.normalize('NFKC'), ownerPassword.normalize('NFKC')];
  const user = passwordEntries(normal === ownerNormal ? password : normal, fileKey);
  const owner = passwordEntries(ownerNormal, fileKey, user.check);
  return { fileKey, U: user.check, UE: user.wrappedKey, O: owner.check, OE: owner.wrappedKey };
}

export function createEncryption({ flags, keys: { fileKey, U, UE, O, OE } }: Protection): Encryption {
  const flagsProof = Buffer.concat([Buffer.alloc(8, 0xff), Buffer.from('Tadb'), randomBytes(4)]);
  flagsProof.writeInt32LE(flags);
  return {
    dict: dict({
      Filter: 'Standard',
      V: 5,
      R: 6,
      Length: 256,
      P: flags,
      U: new PdfString(U),
      UE: new PdfString(UE),
      O: new PdfString(O),
      OE: new PdfString(OE),
      Perms: new PdfString(encryptBlocks(fileKey, flagsProof)),
      CF: dict({ StdCF: dict({ CFM: 'AESV3', AuthEvent: 'DocOpen', Length: 32 }) }),
      StmF: 'StdCF',
      StrF: 'StdCF',
    }),
    encrypt(bytes) {
      const vector = randomBytes(16);
      const cipher = createCipheriv('aes-256-cbc', fileKey, vector);
      return Buffer.concat([vector, cipher.update(bytes), cipher.final()]);
    },
  };
}
