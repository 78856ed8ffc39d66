import { type Pdf, pagePixels, qpdf, qpdfJson } from './pdf-judges.js';

/** What a PDF holds besides its pages' content, as qpdf reads it. Pages count from 1. */
export function featuresOf(pdf: Pdf, password = '') {
  const json = qpdfJson(pdf, { password });
  const at = (value) =>
    typeof value === 'string' && /^\d+ 0 R$/.test(value) ? json.qpdf[1][`obj:${value}`].value : value;
  const pageNumber = (target) => json.pages.findIndex((page) => page.object === at(target)?.[0]) + 1;
  const names = at(at(at(json.qpdf[1].trailer.value['/Root'])['/Names'])?.['/Dests'])?.['/Names'] ?? [];
  const destinations = Object.fromEntries(
    names.flatMap((name, index) => (index % 2 ? [] : [[name.slice(2), pageNumber(names[index + 1])]])),
  );
  const bookmarks = (list, indent = '') =>
    list.flatMap((item) => [
      `${indent}${item.title}: ${item.destpageposfrom1}`,
      ...bookmarks(item.kids, `${indent}  `),
    ]);
  const links = json.pages.flatMap((page, index) =>
    (at(at(page.object)['/Annots']) ?? [])
      .map(at)
      .filter((annotation) => annotation['/Subtype'] === '/Link')
      .map((link) => link['/Dest'] ?? at(link['/A'])?.['/D'])
      .map((target) => `${index + 1} to ${destinations[`${target}`.slice(2)] ?? pageNumber(target)}`),
  );
  const attachment = (key) => qpdf(pdf, [`--password=${password}`, `--show-attachment=${key}`]).toString();
  return {
    bookmarks: bookmarks(json.outlines),
    links,
    destinations,
    fields: Object.fromEntries(
      json.acroform.fields.map((field) => [field.fullname, `${field.value}`.replace(/^u:/, '')]),
    ),
    attachments: Object.fromEntries(
      Object.keys(json.attachments).map((key) => [json.attachments[key].preferredname, attachment(key)]),
    ),
  };
}

/** The box around all that is not white on a page as displayed, in points from its top left. */
export function inkBox(pdf: Pdf, page = 1) {
  const { width, height, data } = pagePixels(pdf, { page });
  const box = { left: width, top: height, right: 0, bottom: 0, width, height };
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (Math.min(data[pixel * 3], data[pixel * 3 + 1], data[pixel * 3 + 2]) > 240) continue;
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x + 1);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y + 1);
  }
  return box;
}

/** The mean difference between two pages as displayed, from 0 (the same) to 255. */
export function pageDifference(a: ReturnType<typeof pagePixels>, b: ReturnType<typeof pagePixels>): number {
  if (a.width !== b.width || a.height !== b.height) return 255;
  return a.data.reduce((sum, value, index) => sum + Math.abs(value - b.data[index]), 0) / a.data.length;
}
