// The standard security handler, revision 6 (AES-256): ISO 32000-2, section 7.6.4.
import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { type PdfDict, PdfString } from '@libpdf/core';
import type { Permission, ProtectOptions } from '../options.js';
import { dict } from './objects.js';

export interface Encryption {
  dict: PdfDict;
  encrypt(bytes: Uint8Array): Buffer;
}

/** Counted from 1. Bit 10, reading aloud, is never withheld. */
const permissionBits: Record<Permission, number[]> = {
  print: [3, 12],
  modify: [4],
  copy: [5],
  annotate: [6],
  fill_forms: [9],
  assemble: [11],
};

function permissionFlags(allowed: Permission[] | undefined): number {
  const withheld = Object.entries(permissionBits).filter(([name]) => allowed && !allowed.includes(name as Permission));
  return withheld.flatMap(([, bits]) => bits).reduce((flags, bit) => flags & ~(1 << (bit - 1)), ~0b11);
}

function encryptBlocks(key: Buffer, data: Buffer, vector: Buffer = Buffer.alloc(16)): Buffer {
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
  const password = Buffer.from(text.normalize('NFKC')).subarray(0, 127);
  const [checkSalt, keySalt] = [randomBytes(8), randomBytes(8)];
  return {
    check: Buffer.concat([hashPassword(password, checkSalt, userEntry), checkSalt, keySalt]),
    wrappedKey: encryptBlocks(hashPassword(password, keySalt, userEntry), fileKey),
  };
}

export function createEncryption({ password = '', owner_password, permissions }: ProtectOptions): Encryption {
  const fileKey = randomBytes(32);
  const user = passwordEntries(password, fileKey);
  // Limits bind only a reader who is not the owner, so with limits the owner's password is one that nobody knows.
  const ownerPassword = owner_password ?? (permissions ? randomBytes(32).toString('hex') : password);
  const owner = passwordEntries(ownerPassword, fileKey, user.check);
  const flags = permissionFlags(permissions);
  const flagsProof = Buffer.concat([Buffer.alloc(8, 0xff), Buffer.from('Tadb'), randomBytes(4)]);
  flagsProof.writeInt32LE(flags);
  return {
    dict: dict({
      Filter: 'Standard',
      V: 5,
      R: 6,
      Length: 256,
      P: flags,
      U: new PdfString(user.check),
      UE: new PdfString(user.wrappedKey),
      O: new PdfString(owner.check),
      OE: new PdfString(owner.wrappedKey),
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
