export interface Pad {
  isBlank(): boolean;
  clear(): void;
}

/** In the canvas's pixels. Less is a slip of the finger. */
const SHORTEST_SIGNATURE = 30;

export function createPad(canvas: HTMLCanvasElement, onChange: () => void): Pad {
  const ink = canvas.getContext('2d') as CanvasRenderingContext2D;
  Object.assign(ink, { lineWidth: 6, lineCap: 'round', lineJoin: 'round', strokeStyle: '#10205a' });
  let last: [number, number] | null = null;
  let length = 0;

  const drawTo = ({ offsetX, offsetY }: PointerEvent): void => {
    const scale = canvas.width / canvas.clientWidth;
    const point: [number, number] = [offsetX * scale, offsetY * scale];
    // A tap leaves a dot.
    const [x, y] = last ?? [point[0] - 0.1, point[1]];
    ink.beginPath();
    ink.moveTo(x, y);
    ink.lineTo(...point);
    ink.stroke();
    length += Math.hypot(point[0] - x, point[1] - y);
    last = point;
  };
  canvas.onpointerdown = (event) => {
    if (!event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    drawTo(event);
  };
  canvas.onpointermove = (event) => {
    if (last && event.isPrimary) drawTo(event);
  };
  canvas.onlostpointercapture = () => {
    last = null;
    onChange();
  };

  return {
    isBlank: () => length < SHORTEST_SIGNATURE,
    clear() {
      ink.clearRect(0, 0, canvas.width, canvas.height);
      length = 0;
      onChange();
    },
  };
}
