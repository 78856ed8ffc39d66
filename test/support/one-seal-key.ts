import { webcrypto } from 'node:crypto';
import { vi } from 'vitest';

const generateKey = webcrypto.subtle.generateKey.bind(webcrypto.subtle);
const keys = new Map<string, ReturnType<typeof generateKey>>();

/**
 * An installation makes an RSA key at its first seal, which takes about half a second. From here to the end of the file,
 * all get the key that the first in this process made. Each still makes and stores its own certificate.
 */
export function shareSealKey() {
  vi.spyOn(webcrypto.subtle, 'generateKey').mockImplementation((...args) => {
    if (!args[0].modulusLength) return generateKey(...args);
    const kind = JSON.stringify(args);
    if (!keys.has(kind)) keys.set(kind, generateKey(...args));
    return keys.get(kind);
  });
}
