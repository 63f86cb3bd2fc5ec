import { type ReactElement, useMemo, useRef } from "react";
import type { Campaign, Progress } from "../api/types";
import type { LiveQuery } from "../api/useLiveQuery";
import type { FigureRef } from "../chart/Figure";
import { SaveChart } from "../chart/SaveChart";
import { StepChart } from "../chart/StepChart";
import { Hint } from "../components/Hint";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Term } from "../components/Term";
import { formatCount } from "../format/format";
import { href } from "../location/route";
import { categoryColour } from "../theme/colours";
import { iterationsChart } from "./curves";

export function Iterations({ campaign, progress }: { campaign: Campaign; progress: LiveQuery<Progress> }) {
  const figure = useRef<ReactElement>(null);
  return (
    <Panel
      title={<Term name="iteration">Iterations</Term>}
      note="Each on its own, from its first trial"
      className="monitor-iterations"
      flush
      actions={<SaveChart fileName={`${campaign.name}-iterations`} chart={() => figure.current} />}
    >
      <Loaded query={progress}>
        {(data) =>
          data.iterations.length === 0 ? (
            <Empty title="No trial has finished yet" />
          ) : (
            <div className="iterations-split">
              <IterationTable campaign={campaign} iterations={data.iterations} />
              <IterationCurves name={campaign.name} progress={data} figure={figure} />
            </div>
          )
        }
      </Loaded>
    </Panel>
  );
}

function IterationCurves({
  name,
  progress,
  figure,
}: {
  name: string;
  progress: Progress;
  figure: FigureRef;
}) {
  const chart = useMemo(() => iterationsChart(progress), [progress]);
  if (chart.series.length === 0)
    return <Empty title="No curves">They need branch sets, or an accumulated column.</Empty>;
  return <StepChart figure={figure} label={`Acc of each iteration of ${name}`} chart={chart} />;
}

function IterationTable({
  campaign,
  iterations,
}: {
  campaign: Campaign;
  iterations: Progress["iterations"];
}) {
  return (
    <div className="iterations-table">
      <table className="table">
        <thead>
          <tr>
            <th>No.</th>
            <th className="number">Trials</th>
            <th className="number">
              <Term name="Acc" />
            </th>
            <th className="number">
              <Term name="Acc_30" />
            </th>
            <th className="number">
              <Term name="N_failed" />
            </th>
            <th className="number">
              <Term name="coverage">Mean</Term>
            </th>
            <th className="number">
              <Hint text="The branches that no earlier iteration covered.">
                <button type="button" className="term">
                  New
                </button>
              </Hint>
            </th>
            <th className="number">Edits</th>
          </tr>
        </thead>
        <tbody>
          {iterations.map(({ number, figures, mean_coverage, new_branches }) => {
            const edits = campaign.iterations.find((it) => it.number === number)?.edits ?? [];
            return (
              <tr key={number}>
                <th scope="row">
                  <span className="row">
                    <span className="swatch" style={{ background: categoryColour(number - 1) }} />
                    {number}
                  </span>
                </th>
                {Object.entries([
                  figures.trials,
                  figures.acc,
                  figures.acc_30,
                  figures.n_failed,
                  mean_coverage,
                  new_branches,
                ]).map(([column, figure]) => (
                  <td key={column} className="number">
                    {formatCount(figure)}
                  </td>
                ))}
                <td className="number">
                  {edits.length === 0 ? (
                    "0"
                  ) : (
                    <Hint text={edits.map(({ text }) => text).join("; ")}>
                      <a href={href({ page: "refine", campaign: campaign.name })}>{edits.length}</a>
                    </Hint>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
