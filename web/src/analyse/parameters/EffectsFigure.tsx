import { max } from "d3-array";
import { drawBars } from "../../chart/Bars";
import { FIGURE_WIDTH, Figure } from "../../chart/Figure";
import { formatEffect, type ParameterEffect } from "./ranking";

const MOST_PARAMETERS = 20;

export function EffectsFigure({ title, parameters }: { title: string; parameters: ParameterEffect[] }) {
  const largest = max(parameters, ({ importance }) => importance) ?? 0;
  const rows = parameters.slice(0, MOST_PARAMETERS).map(({ name, importance: size }) => ({
    label: name,
    bars: [{ size, colour: "var(--accent)", text: formatEffect(size, largest) }],
  }));
  const { drawing, height } = drawBars(rows, FIGURE_WIDTH, largest);
  const part =
    rows.length < parameters.length ? ` The ${rows.length} largest of ${parameters.length} parameters.` : "";
  return (
    <Figure title={title} height={height} note={`Mean |SHAP|, in branches.${part}`}>
      {drawing}
    </Figure>
  );
}
