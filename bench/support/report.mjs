const RUNS = Number(process.env.BENCH_RUNS ?? 3);

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

const format = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** Runs the contenders in turn, several times over, so that a slow minute falls on all alike. Prints their medians. */
export async function medians(unit, contenders) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let run = 0; run < RUNS; run += 1) {
    for (const [name, measure] of Object.entries(contenders)) results[name].push(await measure());
  }
  return Object.entries(results).map(([name, values]) => {
    const median = percentile(values, 0.5);
    console.log(`  ${name}: ${format(median)} ${unit} (${values.map(format).join('; ')})`);
    return median;
  });
}

export function judge(name, value, { atLeast, under }) {
  const met = atLeast === undefined ? value < under : value >= atLeast;
  const target = atLeast === undefined ? `under ${format(under)}` : `at least ${format(atLeast)}`;
  console.log(`  ${met ? 'MET   ' : 'MISSED'} ${name}: ${format(value)}, target ${target}`);
}
