import { FIGURE_WIDTH, Figure, Lines } from "../../chart/Figure";
import { plural } from "../../format/format";
import type { Colouring } from "./colouring";
import { Dots, type Scene } from "./Dots";
import { type Camera, dotRadius, type Points, project } from "./geometry";

const size = { width: FIGURE_WIDTH, height: 390 };
const RAMP = { width: 240, height: 32 };

interface Props {
  title: string;
  layout: Points;
  camera: Camera;
  scene: Scene;
}

export function MapFigure({ title, layout, camera, scene }: Props) {
  const { colouring, selected } = scene;
  const top = colouring.ramp ? RAMP.height : 0;
  const faded = selected ? ` All but ${plural(selected.size, "selected trial")} are faded.` : "";
  return (
    <Figure
      title={`${title}, coloured by ${colouring.title}`}
      legend={colouring.swatches.map((swatch) => ({ shape: "dot", ...swatch }))}
      height={top + size.height}
      note={`Trials that covered similar branches lie close, and those at one spot share it as a pie. Crosses are failed trials. The axes have no meaning.${faded}`}
    >
      {colouring.ramp && <Ramp {...colouring.ramp} />}
      <g transform={`translate(0 ${top})`}>
        <rect {...size} style={{ fill: "none", stroke: "var(--border-strong)" }} />
        <Dots
          {...scene}
          points={project(layout, camera, size)}
          size={size}
          radius={Math.min(4, dotRadius(layout.id.length, size, camera.zoom))}
        />
      </g>
    </Figure>
  );
}

function Ramp({ colours, labels }: NonNullable<Colouring["ramp"]>) {
  const step = RAMP.width / colours.length;
  return (
    <>
      {colours.map((colour, position) => (
        <rect key={colour} x={position * step} width={step + 0.5} height={10} style={{ fill: colour }} />
      ))}
      {(["start", "middle", "end"] as const).map((anchor, half) => (
        <Lines
          key={anchor}
          lines={[labels[half] ?? ""]}
          x={(half * RAMP.width) / 2}
          top={11}
          textAnchor={anchor}
        />
      ))}
    </>
  );
}
