import type { SignatureField, SignerView } from '../schemas.js';
import { createPad } from './create-pad.js';
import { byId, make } from './dom.js';
import { fitText } from './fit-text.js';
import { Omission, onSubmit } from './on-submit.js';

type Show = (view: SignerView) => void;

function describePlaces(fields: SignatureField[]): string {
  const pages = new Set(fields.filter(({ type }) => type === 'signature').map(({ page }) => page));
  if (pages.size === 0) return 'Your signature goes on a page that is added at the end.';
  const list = new Intl.ListFormat('en-GB').format([...pages].sort((a, b) => a - b).map(String));
  return `Your signature goes where it is marked on ${pages.size > 1 ? 'pages' : 'page'} ${list}.`;
}

function addTextInput({ name, page, required, max_length }: SignatureField): HTMLInputElement {
  const input = make('input', { type: 'text', dir: 'auto', required, maxLength: max_length });
  const hint = make('span', { className: 'quiet' }, ` (page ${page}${required ? '' : ', optional'})`);
  byId('text-fields').append(make('label', {}, make('bdi', {}, name ?? ''), hint, input));
  return input;
}

export function setUpSigning(
  { signer, consent }: SignerView,
  boxes: Map<SignatureField, HTMLElement>,
  show: Show,
): void {
  const typedName = byId<HTMLInputElement>('typed-name');
  const agreed = byId<HTMLInputElement>('consent');
  const byDrawing = byId<HTMLInputElement>('by-drawing');
  const canvas = byId<HTMLCanvasElement>('pad');
  const pad = createPad(canvas, refresh);
  const inputs = new Map(
    signer.fields.filter(({ type }) => type === 'text').map((field) => [field, addTextInput(field)]),
  );

  /** Shows in each box what will be drawn there. */
  function refresh(): void {
    const draws = byDrawing.checked;
    byId('typing').hidden = draws;
    byId('drawing').hidden = !draws;
    byId('sign-error').textContent = '';
    for (const [field, box] of boxes) {
      if (field.type === 'signature' && draws && !pad.isBlank()) {
        const copy = make('canvas', { width: canvas.width / 3, height: canvas.height / 3 });
        copy.getContext('2d')?.drawImage(canvas, 0, 0, copy.width, copy.height);
        box.replaceChildren(copy);
        continue;
      }
      const text = {
        signature: (!draws && typedName.value) || 'Sign here',
        date: new Date().toISOString().slice(0, 10),
        text: inputs.get(field)?.value || field.name,
      }[field.type];
      box.replaceChildren(fitText(field, text ?? ''));
    }
  }

  function read(): object {
    for (const [{ name, required }, input] of inputs) {
      if (required && !input.value.trim()) throw new Omission(`Fill in “${name}”.`, input);
    }
    if (byDrawing.checked && pad.isBlank()) throw new Omission('Draw your signature, or choose Type.', byDrawing);
    if (!byDrawing.checked && !/[\p{L}\p{N}]/u.test(typedName.value)) throw new Omission('Type your name.', typedName);
    if (!agreed.checked) throw new Omission('Tick the box to agree to sign electronically.', agreed);
    return {
      consent: true,
      ...(byDrawing.checked ? { image: canvas.toDataURL('image/png') } : { typed_name: typedName.value }),
      values: Object.fromEntries([...inputs].map(([{ name }, input]) => [name, input.value])),
    };
  }

  byId('signer-name').textContent = signer.name;
  byId('signer-email').textContent = signer.email;
  byId('places').textContent = describePlaces(signer.fields);
  byId('consent-text').textContent = consent;
  for (const [field, box] of boxes) {
    box.onclick = () => (inputs.get(field) ?? (byDrawing.checked ? byDrawing : typedName)).focus();
  }
  byId('clear').onclick = pad.clear;
  byId('form').oninput = refresh;
  onSubmit(byId('form'), 'sign', read, show);
  refresh();
}

export function setUpDeclining(show: Show): void {
  const dialog = byId<HTMLDialogElement>('decline-dialog');
  const reason = byId<HTMLTextAreaElement>('reason');
  byId('decline').onclick = () => dialog.showModal();
  byId('go-back').onclick = () => dialog.close();
  const read = (): object => {
    if (!reason.value.trim()) throw new Omission('Give a reason.', reason);
    return { reason: reason.value };
  };
  onSubmit(byId('decline-form'), 'decline', read, show);
}
