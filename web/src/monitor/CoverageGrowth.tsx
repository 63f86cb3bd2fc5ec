import { Layers } from "lucide-react";
import { type ReactElement, useMemo, useRef } from "react";
import type { Campaign, Progress } from "../api/types";
import type { LiveQuery } from "../api/useLiveQuery";
import type { FigureRef } from "../chart/Figure";
import { SaveChart } from "../chart/SaveChart";
import { type Chart, StepChart } from "../chart/StepChart";
import { Menu, MenuCheckbox, MenuHeading } from "../components/Menu";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Segmented } from "../components/Segmented";
import { useSteady } from "../live/useSteady";
import { useViewChoice } from "../location/useLocation";
import { openTrial } from "../trial/TrialLink";
import { growthChart, type NamedProgress } from "./curves";
import { useOverlay } from "./useOverlay";

export function CoverageGrowth({
  campaign,
  progress,
}: {
  campaign: Campaign;
  progress: LiveQuery<Progress>;
}) {
  const [unit, setUnit] = useViewChoice("over", ["trials", "seconds"]);
  const { peers, chosen, toggle, curves } = useOverlay(campaign);
  const figure = useRef<ReactElement>(null);
  const explanation =
    unit === "trials"
      ? "The line is Acc; a dot is one trial, red if it failed"
      : "Acc, on a clock that stops for pauses and reviews";
  return (
    <Panel
      title="Coverage"
      className="monitor-growth"
      note={
        curves.error?.message ??
        (campaign.acc === null ? "A dot is one trial, red if it failed" : explanation)
      }
      actions={
        <>
          {peers.length > 0 && (
            <Menu
              trigger={
                <button type="button" className="button small">
                  <Layers /> Overlay
                </button>
              }
            >
              <MenuHeading>Campaigns with the same target and scope</MenuHeading>
              {peers.map((peer) => (
                <MenuCheckbox
                  key={peer}
                  label={peer}
                  checked={chosen.includes(peer)}
                  onToggle={() => toggle(peer)}
                />
              ))}
            </Menu>
          )}
          <Segmented
            label="Horizontal axis"
            value={unit}
            onChange={setUnit}
            choices={{ trials: "Trials", seconds: "Time" }}
          />
          <SaveChart fileName={`${campaign.name}-coverage`} chart={() => figure.current} />
        </>
      }
    >
      <Loaded query={progress}>
        {(data) => (
          <Curves campaign={campaign} progress={data} overlay={curves} unit={unit} figure={figure} />
        )}
      </Loaded>
    </Panel>
  );
}

interface CurvesProps {
  campaign: Campaign;
  progress: Progress;
  overlay: LiveQuery<NamedProgress[]>;
  unit: Chart["unit"];
  figure: FigureRef;
}

function Curves({ campaign: { name, iterations }, progress, overlay, unit, figure }: CurvesProps) {
  const overlaid = useSteady(overlay.data, overlay.identity);
  const chart = useMemo(
    () => growthChart({ name, progress }, overlaid ?? [], iterations, unit),
    [name, progress, overlaid, iterations, unit],
  );
  if (progress.figures.trials === 0)
    return <Empty title="No trial has finished yet">The curve starts with the first.</Empty>;
  if (unit === "seconds" && !progress.by_time) {
    return <Empty title="These trials have no clock">The import says nothing of when they finished.</Empty>;
  }
  return <StepChart figure={figure} label={`Coverage of ${name}`} chart={chart} onOpenDot={openTrial} />;
}
