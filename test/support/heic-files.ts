// HEIC files laid out as phones save them: a grid of hidden tiles, which the container turns.

/** Squares of 64 pixels in red, lime, blue and yellow, encoded by x265 with these shared settings. */
const settings =
  'AQNwAAAAAAAAAAAAHvAA/P34+AAADwMgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQCEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbqSSmubgQEDAgAAAMACAAAAwAIQCIAAQAHRAHBcrAiQA==';
const tiles = [
  'AAAAGigBrwngIzaiP//70X3//tzHof61s5BT/xY+',
  'AAAAGigBrwngITl1X1/5lX//+mbX//ycx50HMPX4',
  'AAAAGigBrwngITl1X//+rHfvf8YDP/+0Fp0HMPX4',
  'AAAAGigBrwngITl1X1/+pjf//8YDPIe0Fp0HMPX4',
].map((tile) => Buffer.from(tile, 'base64'));

type Part = string | Buffer | number[];
const u16 = (...values: number[]) => values.flatMap((value) => [(value >> 8) & 255, value & 255]);
const u32 = (...values: number[]) => values.flatMap((value) => u16(value >>> 16, value));

export function box(type: string, ...parts: Part[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from(u32(8 + body.length)), Buffer.from(type), body]);
}

/** Two tiles by two, cut to 128 by 96 pixels unless another size is given. `properties` are further boxes of the grid. */
export function gridHeic(properties: Buffer[] = [], [width, height] = [128, 96]): Buffer {
  const items = [Buffer.from([0, 0, 1, 1, ...u16(width, height)]), ...tiles];
  const ids = items.map((_, at) => at + 1);
  const start = box('ftyp', 'heic', u32(0), 'mif1heic');
  const places = ids.map((id) => [
    ...u16(id, 0, 1),
    ...u32(start.length + 8 + Buffer.concat(items.slice(0, id - 1)).length, items[id - 1].length),
  ]);
  const uses = (id: number) => (id > 1 ? [0x81, 2] : [3, ...properties.map((_, at) => 0x84 + at)]);
  const meta = box(
    'meta',
    u32(0),
    box('hdlr', u32(0, 0), 'pict', u32(0, 0, 0), [0]),
    box('pitm', u32(0), u16(1)),
    box('iloc', u32(0), [0x44, 0], u16(ids.length), ...places),
    box(
      'iinf',
      u32(0),
      u16(ids.length),
      ...ids.map((id) => box('infe', [2, 0, 0, id > 1 ? 1 : 0], u16(id, 0), id > 1 ? 'hvc1' : 'grid', [0])),
    ),
    box('iref', u32(0), box('dimg', u16(1, 4, 2, 3, 4, 5))),
    box(
      'iprp',
      box(
        'ipco',
        box('hvcC', Buffer.from(settings, 'base64')),
        box('ispe', u32(0, 64, 64)),
        box('ispe', u32(0, width, height)),
        ...properties,
      ),
      box('ipma', u32(0, ids.length), ...ids.map((id) => [...u16(id), uses(id).length, ...uses(id)])),
    ),
  );
  return Buffer.concat([start, box('mdat', ...items), meta]);
}
