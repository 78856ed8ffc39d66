import type { SignatureField } from '../schemas.js';
import { make } from './dom.js';

/** About as large as it will be in the finished document, so that all of it shows in its box at any zoom. */
export function fitText({ type, width, height }: SignatureField, text: string): HTMLElement {
  // Chinese, Japanese and Korean characters are square.
  const ems = 0.6 * text.length + 0.4 * (text.match(/[\u1100-\uffff]/g)?.length ?? 0);
  const onOneLine = Math.min(width / ems, height / 1.25);
  const wrapped = Math.min(Math.sqrt((width * height) / (ems * 1.5)), height / 2.5);
  const points = type === 'signature' ? Math.min(onOneLine, 28) : Math.min(Math.max(onOneLine, wrapped), 11);
  const span = make('span', { dir: 'auto' }, text);
  span.style.fontSize = `${(100 * points) / height}cqh`;
  return span;
}
