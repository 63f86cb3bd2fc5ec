import { formatCount } from "../../format/format";
import { textWidth } from "../figures";
import { type Cells, cellOpacity, type Group } from "./pairs";

const WIDTH = 46;
const HEIGHT = 26;
const TOP = 52;

export function MatrixFigure({ title, groups, cells }: { title: string; groups: Group[]; cells: Cells }) {
  const labels = groups.map(({ name }, position) => `${position + 1}. ${name}`);
  const left = textWidth(labels) + 16;
  const width = Math.max(left + groups.length * WIDTH, textWidth([title])) + 8;
  return (
    <svg
      className="drawing"
      width={width}
      height={TOP + groups.length * HEIGHT + 8}
      dominantBaseline="central"
    >
      <title>{title}</title>
      <text x={8} y={14} fontWeight={600}>
        {title}
      </text>
      {groups.map((a, row) => (
        <g key={a.id}>
          <text x={left + (row + 0.5) * WIDTH} y={TOP - 10} textAnchor="middle">
            {row + 1}
          </text>
          <text x={8} y={TOP + (row + 0.5) * HEIGHT}>
            {labels[row]}
          </text>
          {groups.map((b, column) => {
            const figure = cells.at(a.id, b.id);
            return (
              figure !== undefined && (
                <g key={b.id} transform={`translate(${left + column * WIDTH} ${TOP + row * HEIGHT})`}>
                  <rect
                    width={WIDTH - 1}
                    height={HEIGHT - 1}
                    style={{ fill: "var(--matrix)" }}
                    opacity={cellOpacity(figure, cells.most)}
                  />
                  <text x={WIDTH / 2} y={HEIGHT / 2} textAnchor="middle">
                    {formatCount(figure)}
                  </text>
                </g>
              )
            );
          })}
        </g>
      ))}
    </svg>
  );
}
