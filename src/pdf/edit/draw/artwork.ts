import type { PdfStream } from '@libpdf/core';
import type { Matrix } from '../document/page-geometry.js';

/** Something to draw on pages: a form object whose subject fills the box from the origin to `width` and `height`. */
export interface Artwork {
  form: PdfStream;
  width: number;
  height: number;
}

export interface Placement {
  artwork: Artwork;
  /** From the artwork's space to points from the bottom left of the page as displayed. */
  matrix: Matrix;
}
