export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;

export const ms = (time: number) => `${time.toFixed(0)} ms`;
export const seconds = (time: number) => `${(time / 1000).toFixed(1)} s`;

export const spread = (times: number[], share: number) =>
  `median ${ms(percentile(times, 0.5))}, ${share * 100}th percentile ${ms(percentile(times, share))}, longest ${ms(percentile(times, 1))} (${times.length} samples)`;

export async function timed(work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const report = (what: string, figure: string) => console.log(`  ${what}: ${figure}`);
