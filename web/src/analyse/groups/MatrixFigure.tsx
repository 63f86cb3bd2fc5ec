import { max } from "d3-array";
import { FIGURE_WIDTH, Figure, LINE_HEIGHT, Lines } from "../../chart/Figure";
import { textWidth, wrap } from "../../chart/text";
import { formatCount } from "../../format/format";
import { type Cells, cellOpacity, type Group } from "./pairs";

const TOP = 20;
const WIDEST_LABEL = 240;
const [NARROWEST_CELL, WIDEST_CELL] = [36, 80];

export function MatrixFigure({ title, groups, cells }: { title: string; groups: Group[]; cells: Cells }) {
  const names = groups.map(
    ({ name, figures }, position) => `${position + 1}. ${name} (${formatCount(figures.size)})`,
  );
  const labelWidth = Math.min(WIDEST_LABEL, max(names, (name) => textWidth(name)) ?? 0);
  const labels = names.map((name) => wrap(name, labelWidth));
  const left = labelWidth + 8;
  const width = Math.min(WIDEST_CELL, Math.max(NARROWEST_CELL, (FIGURE_WIDTH - left) / groups.length));
  const heights = labels.map((lines) => lines.length * LINE_HEIGHT + 10);
  const topOf = (row: number) => heights.slice(0, row).reduce((sum, height) => sum + height, TOP);
  return (
    <Figure
      title={title}
      width={Math.max(FIGURE_WIDTH / 2, left + groups.length * width)}
      height={topOf(groups.length)}
      note="Columns are the groups by their numbers. A group's trials are counted in brackets."
    >
      {groups.map((a, row) => {
        const height = heights[row] ?? 0;
        return (
          <g key={a.id}>
            <Lines lines={[`${row + 1}`]} x={left + (row + 0.5) * width} top={0} textAnchor="middle" />
            <Lines lines={labels[row] ?? []} top={topOf(row) + 5} />
            {groups.map((b, column) => {
              const figure = cells.at(a.id, b.id);
              return (
                figure !== undefined && (
                  <g key={b.id} transform={`translate(${left + column * width} ${topOf(row)})`}>
                    <rect
                      width={width}
                      height={height}
                      style={{ fill: "var(--matrix)", stroke: "var(--border)" }}
                      fillOpacity={cellOpacity(figure, cells.most)}
                    />
                    <Lines
                      lines={[formatCount(figure)]}
                      x={width / 2}
                      top={(height - LINE_HEIGHT) / 2}
                      textAnchor="middle"
                    />
                  </g>
                )
              );
            })}
          </g>
        );
      })}
    </Figure>
  );
}
