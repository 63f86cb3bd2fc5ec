import type { Colouring } from "./colouring";

/** In rem. It is constant, so that a change of colouring moves no dot. */
export const LEGEND_WIDTH = 8.2;

const LONGEST_LABEL = 13;

const cut = (label: string) =>
  label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;

export function Legend({ colouring, left, rem }: { colouring: Colouring; left: number; rem: number }) {
  const { title, ramp, swatches } = colouring;
  const line = 1.25 * rem;
  const rampHeight = 6 * rem;
  const swatchesTop = 1.3 * line + (ramp ? rampHeight + line : 0);
  return (
    <g className="legend" transform={`translate(${left + 0.5 * rem} ${line})`} dominantBaseline="central">
      <text fontWeight={600}>
        <title>{title}</title>
        {cut(title)}
      </text>
      {ramp && (
        <g transform={`translate(0 ${1.2 * line})`}>
          {ramp.colours.map((colour, step) => (
            <rect
              key={colour}
              y={rampHeight * (1 - (step + 1) / ramp.colours.length)}
              width={0.7 * rem}
              height={rampHeight / ramp.colours.length + 0.5}
              style={{ fill: colour }}
            />
          ))}
          {[1, 0.5, 0].map((depth, step) => (
            <text key={depth} x={1.1 * rem} y={rampHeight * depth}>
              {ramp.labels[step]}
            </text>
          ))}
        </g>
      )}
      {swatches.map(({ label, colour, shape }, position) => (
        <g key={colour} transform={`translate(0 ${swatchesTop + position * line})`}>
          <title>{label}</title>
          {shape === "cross" ? (
            <path d="M1 -3.5l7 7m0 -7l-7 7" strokeWidth={1.5} style={{ stroke: colour }} />
          ) : (
            <circle cx={0.35 * rem} r={0.35 * rem} style={{ fill: colour }} />
          )}
          <text x={1.1 * rem}>{cut(label)}</text>
        </g>
      ))}
    </g>
  );
}
