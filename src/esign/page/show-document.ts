import type { SignatureField, SignerView } from '../schemas.js';
import { apiUrl, call } from './api.js';
import { byId, make } from './dom.js';
import { fitText } from './fit-text.js';

/** Shows the pages with the fields on them. Returns the box of each of the signer's own. */
export function showDocument({ pages, signer, filled }: SignerView): Map<SignatureField, HTMLElement> {
  const sheets = pages.map(({ width, height }, index) => {
    const sheet = make('div', { className: 'sheet' });
    sheet.style.aspectRatio = `${width} / ${height}`;
    sheet.append(pageImage(sheet, index + 1));
    byId('pages').append(make('figure', {}, sheet, make('figcaption', {}, `Page ${index + 1} of ${pages.length}`)));
    return sheet;
  });

  const place = (field: SignatureField, className: string, text = ''): HTMLElement => {
    const { width, height } = pages[field.page - 1] as SignerView['pages'][number];
    const box = make('div', { className: `field ${field.type} ${className}` }, fitText(field, text));
    Object.assign(box.style, {
      left: `${(100 * field.x) / width}%`,
      top: `${(100 * field.y) / height}%`,
      width: `${(100 * field.width) / width}%`,
      height: `${(100 * field.height) / height}%`,
    });
    sheets[field.page - 1]?.append(box);
    return box;
  };
  for (const field of filled) place(field, '', field.text);

  byId<HTMLAnchorElement>('open-pdf').href = apiUrl('/files/original');
  onToggle('zoom', (on) => byId('pages').classList.toggle('zoomed', on));
  onToggle('as-text', (on) => {
    byId('pages').hidden = on;
    byId('zoom').hidden = on;
    byId('text').hidden = !on;
    if (on && !byId('text').querySelector('h2')) void showText(filled);
  });
  return new Map(signer.fields.map((field) => [field, place(field, 'own')]));
}

function pageImage(sheet: HTMLElement, page: number): HTMLImageElement {
  const alt = `A picture of page ${page}. The button "Text only" gives its words.`;
  const image = make('img', { loading: 'lazy', alt, src: apiUrl(`/pages/${page}`) });
  image.onerror = () => {
    const retry = make('button', { type: 'button', className: 'retry' }, `Page ${page} did not load. Try again`);
    retry.onclick = () => retry.replaceWith(pageImage(sheet, page));
    image.replaceWith(retry);
  };
  return image;
}

function onToggle(id: string, act: (on: boolean) => void): void {
  const button = byId(id);
  button.onclick = () => {
    const on = button.getAttribute('aria-pressed') !== 'true';
    button.setAttribute('aria-pressed', String(on));
    act(on);
  };
}

async function showText(filled: SignerView['filled']): Promise<void> {
  const show = (...children: HTMLElement[]): void => byId('text').replaceChildren(...children);
  show(make('p', {}, 'Reading the text…'));
  try {
    const { pages } = await call<{ pages: string[] }>('/text');
    show(
      ...pages.map((text, index) =>
        make(
          'div',
          { className: 'card' },
          make('h2', {}, `Page ${index + 1}`),
          make('p', { dir: 'auto' }, text || 'This page has no text that can be read out. It may be a picture.'),
          ...filled
            .filter(({ page }) => page === index + 1)
            .map((field) =>
              make('p', { className: 'quiet' }, `Filled in (${field.name ?? field.type}): ${field.text}`),
            ),
        ),
      ),
    );
  } catch (error) {
    show(make('p', { className: 'error' }, (error as Error).message));
  }
}
