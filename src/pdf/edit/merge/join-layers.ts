import type { PdfDict, PdfObject } from '@libpdf/core';
import { dict, items } from '../document/objects.js';

function hiddenLayers(layers: PdfDict): PdfObject[] {
  const view = layers.getDict('D');
  if (view?.getName('BaseState')?.value !== 'OFF') return items(view?.get('OFF'));
  const shown = new Set(items(view.get('ON')));
  return items(layers.get('OCGs')).filter((layer) => !shown.has(layer));
}

/** A layer that the catalog does not list is shown, so leaving these out would reveal what was hidden. */
export function joinLayers(catalogs: PdfDict[]): PdfDict | undefined {
  const all = catalogs.flatMap((catalog) => catalog.getDict('OCProperties') ?? []);
  if (all.length === 0) return undefined;
  const ofViews = (key: string): PdfObject[] => all.flatMap((layers) => items(layers.getDict('D')?.get(key)));
  return dict({
    OCGs: all.flatMap((layers) => items(layers.get('OCGs'))),
    D: dict({
      OFF: all.flatMap(hiddenLayers),
      Order: ofViews('Order'),
      AS: ofViews('AS'),
      RBGroups: ofViews('RBGroups'),
      Locked: ofViews('Locked'),
    }),
  });
}
