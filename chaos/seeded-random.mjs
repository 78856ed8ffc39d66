import { createHash } from 'node:crypto';

/** Gives a function that draws whole numbers from 0 up to, and without, its argument. */
export function seededRandom(seed) {
  let draws = 0;
  return (below) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % below;
}
