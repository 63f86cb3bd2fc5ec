/** Rising values from zero, stretched to fill their cell. */
export function Sparkline({ values }: { values: number[] }) {
  const highest = Math.max(1, ...values);
  const line = [0, ...values].map((value, index) => `${index},${highest - value}`).join("L");
  return (
    <svg
      className="sparkline"
      viewBox={`0 0 ${Math.max(1, values.length)} ${highest}`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path className="sparkline-area" d={`M${line}V${highest}z`} />
      <path className="sparkline-line" d={`M${line}`} />
    </svg>
  );
}
