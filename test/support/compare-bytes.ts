import { expect } from 'vitest';

// Vitest would walk through two buffers byte by byte, which for one PDF costs more than making it.
expect.addEqualityTesters([(a, b) => (Buffer.isBuffer(a) && Buffer.isBuffer(b) ? a.equals(b) : undefined)]);
