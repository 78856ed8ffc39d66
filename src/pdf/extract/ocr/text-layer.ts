import { deflateSync } from 'node:zlib';
import { dict, stream } from '../../edit/document/objects.js';
import type { Artwork } from '../../edit/draw/artwork.js';
import type { Frame } from '../../pdfium/page-frame.js';
import { heightOf, widthOf } from '../geometry.js';
import type { SeenWord } from './recognise-page.js';

/** What Windows-1252 has from 128 to 159; the rest is Latin-1. It holds all that the English model can read. */
const windowsExtras = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ';
/** Every letter of Courier is this wide, so a word is stretched to its box without a table of widths. */
const letterWidth = 0.6;

function encode(text: string): Buffer {
  const codes = [...text].map((letter) =>
    windowsExtras.includes(letter) ? 128 + windowsExtras.indexOf(letter) : letter.charCodeAt(0),
  );
  return Buffer.from(codes.map((code) => (code > 255 ? 0x3f : code)));
}

const numbers = (values: readonly number[]): string => values.map((value) => value.toFixed(4)).join(' ');

function showWord(word: SeenWord): string {
  const stretch = widthOf(word) / (letterWidth * [...word.text].length);
  const place = numbers([stretch, stretch * word.slope, 0, -heightOf(word), word.left, word.baseline]);
  return `${place} Tm <${encode(`${word.text} `).toString('hex')}> Tj`;
}

/** The words as invisible text, each in its place in the frame. */
export function textLayer(words: SeenWord[], { width, height }: Frame): Artwork {
  const font = dict({ Type: 'Font', Subtype: 'Type1', BaseFont: 'Courier', Encoding: 'WinAnsiEncoding' });
  const form = stream(deflateSync(`BT 3 Tr /Hidden 1 Tf\n${words.map(showWord).join('\n')}\nET`), {
    Subtype: 'Form',
    Filter: 'FlateDecode',
    BBox: [0, 0, width, height],
    Resources: dict({ Font: dict({ Hidden: font }) }),
  });
  return { form, width, height };
}
