// Campaigns or tuners side by side, over their repeats.

import { type ReactElement, useRef } from "react";
import { api, body } from "../api/client";
import { useCampaigns } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { SaveChart } from "../chart/SaveChart";
import { StepChart } from "../chart/StepChart";
import { Empty, Loaded, Panel } from "../components/Panel";
import { ScopeBadge } from "../components/ScopeBadge";
import { Segmented } from "../components/Segmented";
import { Term } from "../components/Term";
import { formatCount, formatDuration, plural } from "../format/format";
import { useViewChoice } from "../location/useLocation";
import { armNames, comparisonChart } from "./arms";
import { Notices } from "./Notices";
import { PairTable } from "./PairTable";
import { RepeatsButton } from "./Repeats";
import { useChosen } from "./useChosen";
import "./compare.css";

export function ComparePage() {
  const names = useChosen().chosen.join();
  const [over, setOver] = useViewChoice("over", ["seconds", "trials"]);
  const figure = useRef<ReactElement>(null);
  // Unasked, the daemon takes the time where every campaign has a clock.
  const query = { names, unit: over === "trials" ? over : undefined };
  const comparison = useLiveQuery({
    campaign: null,
    key: ["compare", query],
    topics: ["analysis"],
    enabled: Boolean(names),
    keepPrevious: true,
    fetch: (signal) => body(api.GET("/api/v1/compare", { params: { query }, signal })),
  });
  const actions = (
    <>
      <ScopeBadge scope={comparison.data?.scope ?? null} />
      <Segmented
        label="Horizontal axis"
        value={comparison.data?.unit ?? over}
        onChange={setOver}
        choices={{ seconds: "Time", trials: "Trials" }}
      />
      <SaveChart fileName="comparison" chart={() => figure.current} of={comparison.data} />
    </>
  );
  return (
    <div className="compare">
      <Choice />
      <Panel title="Median Acc" note="The band spans a campaign's repeats" actions={names && actions}>
        {names ? (
          <Loaded query={comparison}>
            {(data) => (
              <StepChart figure={figure} label="Median Acc of each campaign" chart={comparisonChart(data)} />
            )}
          </Loaded>
        ) : (
          <Empty title="Choose campaigns to compare">
            <code>repeats = 5</code> in a campaign file runs it with five seeds.
          </Empty>
        )}
      </Panel>
      {comparison.data && <Figures comparison={comparison.data} />}
    </div>
  );
}

function Choice() {
  const { chosen, gone, toggle } = useChosen();
  return (
    <Panel title="Campaigns" className="compare-choice" actions={<RepeatsButton />}>
      <Loaded query={useCampaigns()}>
        {(campaigns) => (
          <div className="stack">
            {[...new Set([...armNames(campaigns.filter(({ trials }) => trials > 0)), ...chosen])].map(
              (name) => (
                <label key={name} className="row">
                  <input type="checkbox" checked={chosen.includes(name)} onChange={() => toggle(name)} />
                  <span className="truncate">{name}</span>
                </label>
              ),
            )}
            {gone.map((name) => (
              <p key={name} className="compare-gone small" role="status">
                {name} has been deleted, and is left out.
              </p>
            ))}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

function Figures({ comparison: { unit, at, arms, pairs, notices } }: { comparison: Schemas["Contest"] }) {
  return (
    <Panel
      title={`After ${unit === "seconds" ? formatDuration(at) : plural(at, "trial")}`}
      note="Where the shortest run ends"
    >
      <Notices notices={notices} />
      <div className="compare-figures">
        <table className="table">
          <thead>
            <tr>
              <th>Campaign</th>
              <th className="number">Runs</th>
              <th className="number">
                Median <Term name="Acc" />
              </th>
              <th className="number">Range</th>
            </tr>
          </thead>
          <tbody>
            {arms.map(({ name, acc, min, median, max, origins }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td className="number">{acc.length}</td>
                <td className="number">
                  {median.toLocaleString("en")}
                  {origins && <div className="muted small">{origins}</div>}
                </td>
                <td className="number">
                  {formatCount(min)}–{formatCount(max)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        <PairTable pairs={pairs} />
      </div>
    </Panel>
  );
}
