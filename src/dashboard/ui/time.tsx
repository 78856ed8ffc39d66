import type { ReactNode } from 'react';

const short = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
});
const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const HALF_A_YEAR = 182 * 86_400_000;

export function Time({ at }: { at: string | null | undefined }): ReactNode {
  if (!at) return '–';
  const date = new Date(at);
  return (
    <time dateTime={at} title={at}>
      {(Math.abs(Date.now() - date.getTime()) < HALF_A_YEAR ? short : day).format(date)}
    </time>
  );
}
