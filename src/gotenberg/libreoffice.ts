// The route /forms/libreoffice/convert, as a `convert` step.
import type { ToolOptions } from '../pdf/index.js';
import { fileNameOf, inNameOrder, type Route } from './call.js';
import { finishingSteps, splitSteps } from './edits.js';
import { flag, integer, text, type Value } from './values.js';

type Setting = keyof NonNullable<ToolOptions<'convert'>['office']>;

/** Zero asks for LibreOffice's default. */
const unlessZero = integer.transform((value) => value || undefined);

/** Each setting of `office`, with its field, and Gotenberg's default where that is not ours. */
const settings: Record<Setting, [field: string, schema: Value<unknown>, preset?: unknown]> = {
  tagged: ['pdfua', flag, false],
  form_fields: ['exportFormFields', flag],
  duplicate_field_names: ['allowDuplicateFieldNames', flag],
  bookmarks: ['exportBookmarks', flag],
  named_destinations: ['exportBookmarksToPdfDestination', flag],
  placeholders: ['exportPlaceholders', flag],
  comments: ['exportNotes', flag],
  comments_in_margin: ['exportNotesInMargin', flag],
  notes_pages: ['exportNotesPages', flag],
  only_notes_pages: ['exportOnlyNotesPages', flag],
  hidden_slides: ['exportHiddenSlides', flag],
  transitions: ['useTransitionEffects', flag],
  skip_empty_pages: ['skipEmptyPages', flag, false],
  single_page_sheets: ['singlePageSheets', flag],
  links_to_pdf: ['convertOooTargetToPdfTarget', flag],
  lossless: ['losslessImageCompression', flag],
  quality: ['quality', integer],
  downsample: ['reduceImageResolution', flag, false],
  dpi: ['maxImageResolution', integer],
  watermark: ['nativeWatermarkText', text],
  watermark_color: ['nativeWatermarkColor', integer],
  watermark_font: ['nativeWatermarkFontName', text],
  watermark_size: ['nativeWatermarkFontHeight', unlessZero],
  watermark_angle: ['nativeWatermarkRotateAngle', unlessZero],
  tiled_watermark: ['nativeTiledWatermarkText', text],
  initial_view: ['initialView', integer],
  initial_page: ['initialPage', integer],
  magnification: ['magnification', integer],
  zoom: ['zoom', integer],
  page_layout: ['pageLayout', integer],
  first_page_left: ['firstPageOnLeft', flag],
  fit_window: ['resizeWindowToInitialPage', flag],
  center_window: ['centerWindow', flag],
  full_screen: ['openInFullScreenMode', flag],
  show_title: ['displayPDFDocumentTitle', flag],
  hide_menubar: ['hideViewerMenubar', flag],
  hide_toolbar: ['hideViewerToolbar', flag],
  hide_controls: ['hideViewerWindowControls', flag],
  open_bookmark_levels: ['openBookmarkLevels', integer],
};

export const officeRoute: Route = (call) => {
  const { form } = call;
  const password = form.get('password', text);
  const documents = inNameOrder(form.files()).map((file) => ({ ...file, password }));
  if (documents.length === 0) form.refuse('files', 'send at least one document');
  for (const field of ['updateIndexes', 'addOriginalDocumentAsStream', 'exportLinksRelativeFsys'] as const) {
    if (form.get(field, flag)) form.refuseUnsupported(field);
  }
  // Accepted and ignored: it only chooses which of Gotenberg's programs makes PDF/A.
  form.get('nativePdfFormats', flag);
  const join = form.get('merge', flag) ?? false;
  const convert = form.step('convert', {
    to: 'pdf',
    join,
    filename: join ? fileNameOf(call, 'pdf') : '{file}.pdf',
    strict: false,
    // Gotenberg's `password` only opens the source. Its clients ask for encryption with `userPassword`.
    keep_office_password: false,
    landscape: form.get('landscape', flag) || undefined,
    pages: form.option('nativePageRanges', text),
    office: Object.fromEntries(Object.entries(settings).map(([name, source]) => [name, form.option(...source)])),
  });
  return { documents, steps: [convert, ...splitSteps(form), ...finishingSteps(form)] };
};
