import { type ReactElement, useMemo, useRef } from "react";
import type { Schemas } from "../api/types";
import { StepChart } from "../chart/StepChart";
import { comparisonChart } from "../compare/arms";
import { PairTable } from "../compare/PairTable";
import { Panel } from "../components/Panel";
import { formatCount } from "../format/format";

interface Props {
  report: Schemas["StudyReport"];
  program: Schemas["ProgramResult"];
}

export function ProgramDetails({
  report: { steps, arms: order },
  program: { name, scope, arms, pairs },
}: Props) {
  const figure = useRef<ReactElement>(null);
  const chart = useMemo(() => comparisonChart({ unit: "seconds", steps, arms }, order), [steps, arms, order]);
  return (
    <>
      <Panel title={`${name} over time`} note="The band spans an arm's runs" className="study-chart">
        <StepChart figure={figure} label={`Median Acc of each arm on ${name}`} chart={chart} />
      </Panel>
      <Panel title={`Arms on ${name}`} note={`Scope: ${scope}`}>
        <div className="stack">
          <table className="table">
            <thead>
              <tr>
                <th>Arm</th>
                <th className="number">Runs</th>
                <th className="number">Interval's confidence</th>
                <th className="number">Unique branches</th>
                <th className="number">Bugs</th>
                <th>Unique bugs</th>
              </tr>
            </thead>
            <tbody>
              {arms.map(({ name, acc, confidence, unique_branches, bugs, unique_bugs }) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td className="number">{acc.length}</td>
                  <td className="number">
                    {acc.length > 1 ? `${Math.floor(100 * confidence + 1e-9)}%` : "–"}
                  </td>
                  <td className="number">{formatCount(unique_branches)}</td>
                  <td className="number">{bugs}</td>
                  <td className="study-places">{unique_bugs.join(", ") || "–"}</td>
                </tr>
              ))}
            </tbody>
          </table>
          <PairTable pairs={pairs} />
        </div>
      </Panel>
    </>
  );
}
