import type { Matrix } from '../edit/document/page-geometry.js';
import { floatsOut, type Pdfium } from './load-pdfium.js';
import { type Frame, type Point, transform } from './page-frame.js';
import { pageObjects } from './page-objects.js';
import type { OpenPage } from './with-page.js';
import type { Box } from './word.js';

export interface Shapes {
  /** Level and upright lines, whether stroked or drawn as thin rectangles. */
  lines: Box[];
  /** Rectangles filled with a colour other than white. */
  shades: Box[];
  /** Slanted lines and curves: the marks of a chart or a drawing. */
  slants: Box[];
}

interface Step {
  point: Point;
  curved: boolean;
}

const [curveTo, moveTo] = [1, 2];
/** In points: a rectangle no thicker than this is a line. */
const thin = 3;

function boxAround(steps: Step[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { point } of steps) {
    [box.left, box.right] = [Math.min(box.left, point[0]), Math.max(box.right, point[0])];
    [box.top, box.bottom] = [Math.min(box.top, point[1]), Math.max(box.bottom, point[1])];
  }
  return box;
}

const thickness = (box: Box): number => Math.min(box.right - box.left, box.bottom - box.top);

function subpaths(api: Pdfium, path: number, matrix: Matrix): Step[][] {
  const found: Step[][] = [];
  for (let index = 0, count = api.FPDFPath_CountSegments(path); index < count; index++) {
    const segment = api.FPDFPath_GetPathSegment(path, index);
    const type = api.FPDFPathSegment_GetType(segment);
    api.FPDFPathSegment_GetPoint(segment, api.out, api.out + 4);
    const [x = 0, y = 0] = floatsOut(api);
    if (type === moveTo) found.push([]);
    const steps = found.at(-1);
    steps?.push({ point: transform(matrix, x, y), curved: type === curveTo });
    if (steps?.[0] && api.FPDFPathSegment_GetClose(segment)) steps.push(steps[0]);
  }
  return found;
}

export function readShapes(page: OpenPage, frame: Frame): Shapes {
  const { api } = page;
  const numbersOut = (): Uint32Array => api.pdfium.HEAPU32.subarray(api.out / 4, api.out / 4 + 4);
  const shapes: Shapes = { lines: [], shades: [], slants: [] };
  for (const { object, matrix } of pageObjects(page, 'path', frame.fromPage)) {
    api.FPDFPath_GetDrawMode(object, api.out, api.out + 4);
    const [filled, stroked] = numbersOut();
    api.FPDFPageObj_GetFillColor(object, api.out, api.out + 4, api.out + 8, api.out + 12);
    const [red = 0, green = 0, blue = 0, alpha] = numbersOut();
    const tinted = alpha !== 0 && Math.min(red, green, blue) < 253;
    for (const steps of subpaths(api, object, matrix)) {
      const whole = boxAround(steps);
      const sides = steps
        .slice(1)
        .map((step, at) => ({ box: boxAround(steps.slice(at, at + 2)), curved: step.curved }));
      const straight = sides.filter(({ box, curved }) => !curved && thickness(box) < 1);
      if (stroked) for (const { box } of straight) shapes.lines.push(box);
      if (filled && thickness(whole) <= thin) shapes.lines.push(whole);
      else if (straight.length < sides.length) shapes.slants.push(whole);
      else if (filled && tinted) shapes.shades.push(whole);
    }
  }
  return shapes;
}
