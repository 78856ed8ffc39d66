export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The box is one font size high, so that all the words of a line have the same top and bottom. */
export interface Word extends Box {
  text: string;
  /** Its place in the order of drawing. */
  order: number;
  /** The quarter turns clockwise that would make it upright, or `slanted`. */
  turns: number;
  /** Whether the file has a space before it, and not just a gap. */
  spaced: boolean;
}

/** The `turns` of a word that runs at an angle, as a watermark does. */
export const slanted = 0.5;
