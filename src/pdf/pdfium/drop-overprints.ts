import type { Glyph } from './read-glyphs.js';

/** In points: more than a copy is ever moved, so that only neighbouring cells need a search. */
const cell = 16;

function isCopy(glyph: Glyph, first: Glyph): boolean {
  const [width, height] = [first.right - first.left, first.bottom - first.top];
  const reach = 0.2 * Math.max(width, height);
  return (
    glyph.turns === first.turns &&
    Math.abs(glyph.origin[0] - first.origin[0]) <= Math.min(reach, 0.5 * width) &&
    Math.abs(glyph.origin[1] - first.origin[1]) <= Math.min(reach, 0.5 * height) &&
    Math.abs(glyph.bottom - glyph.top - height) <= 0.25 * height
  );
}

/** Bold, outlined and shadowed text is often drawn several times, a little apart. Keeps the first drawing. */
export function dropOverprints(glyphs: Glyph[]): Glyph[] {
  const seen = new Map<number, Glyph[]>();
  const originals = glyphs.map((glyph) => {
    const keyAt = (across: number, down: number): number =>
      (Math.floor(glyph.origin[0] / cell + across) * 4096 + Math.floor(glyph.origin[1] / cell + down)) * 0x10000 +
      glyph.text.charCodeAt(0);
    for (const across of [-0.5, 0.5]) {
      for (const down of [-0.5, 0.5]) {
        const first = seen.get(keyAt(across, down))?.find((other) => other.text === glyph.text && isCopy(glyph, other));
        if (first) return first;
      }
    }
    const key = keyAt(0, 0);
    if (!seen.get(key)?.push(glyph)) seen.set(key, [glyph]);
    return undefined;
  });
  // Where two different texts overlap, a single letter may fall on its like by chance.
  return glyphs.filter(
    (_, at) => !(originals[at] && (originals[at] === glyphs[at - 1] || originals[at - 1] || originals[at + 1])),
  );
}
