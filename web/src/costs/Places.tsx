// The functions and lines that cost KLEE most, each with the remedies that fit it.

import { Plus } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import type { Campaign, Schemas } from "../api/types";
import { CopyButton } from "../components/CopyButton";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { addEdits } from "../edit/draft";
import { formatCount, formatDuration, formatPercent, plural } from "../format/format";
import { useViewState } from "../location/useLocation";
import { useCosts, useRemedies } from "./useCosts";

type FunctionCost = Schemas["FunctionCost"];
type Offer = Schemas["RemedyOffer"];

const functionsAtFirst = 12;
const linesOfAFunction = 4;

const counts = {
  forks: "Forks",
  timeouts: "Time-outs",
  states_lost: "States lost",
  concretized: "Made concrete",
  failed_calls: "Failed calls",
} as const;
const countKeys = Object.keys(counts) as (keyof typeof counts)[];

export function Places({ campaign }: { campaign: Campaign }) {
  const costs = useCosts();
  const offers = useRemedies().data?.offers ?? [];
  const [showsAll, setShowsAll] = useState(false);
  const offersFor = (place: FunctionCost) =>
    offers.filter((offer) => offer.function === place.function && offer.file === place.file);
  const sums = costs.data;
  const note =
    sums?.trials &&
    `${formatDuration(sums.seconds)} in ${plural(sums.trials, "trial")}, ${formatPercent(sums.solver_share)} of it in the solver`;
  return (
    <Panel
      title="Where KLEE's time goes"
      note={note || undefined}
      actions={<IterationChoice latest={campaign.iterations.length} />}
      flush
    >
      <Loaded query={costs}>
        {({ trials, functions, total }) => {
          if (trials === 0)
            return <Empty title="No figures yet">They come with each trial that KLEE finishes.</Empty>;
          const listed = functions.filter(
            (place, rank) => showsAll || rank < functionsAtFirst || offersFor(place).length > 0,
          );
          return (
            <table className="table costs-table">
              <thead>
                <tr>
                  <th>Place</th>
                  <th colSpan={2}>Time</th>
                  <th className="number">Solver</th>
                  {countKeys.map((key) => (
                    <th key={key} className="number">
                      {counts[key]}
                    </th>
                  ))}
                </tr>
              </thead>
              {listed.map((place) => (
                <FunctionRows
                  key={`${place.file} ${place.function}`}
                  campaign={campaign.name}
                  place={place}
                  offers={offersFor(place)}
                />
              ))}
              <tfoot>
                <tr>
                  <th scope="row">
                    All{" "}
                    {listed.length < functions.length && (
                      <button type="button" className="button small" onClick={() => setShowsAll(true)}>
                        Show {plural(functions.length - listed.length, "more function")}
                      </button>
                    )}
                  </th>
                  <Figures share={1} cost={total} />
                </tr>
              </tfoot>
            </table>
          );
        }}
      </Loaded>
    </Panel>
  );
}

function IterationChoice({ latest }: { latest: number }) {
  const [iteration, setIteration] = useViewState("iteration");
  return (
    <select
      aria-label="Trials to sum"
      value={iteration ?? ""}
      onChange={({ target }) => setIteration(target.value || null)}
    >
      <option value="">All iterations</option>
      {Array.from({ length: latest }, (_, before) => before + 1).map((number) => (
        <option key={number} value={number}>
          Iteration {number}
        </option>
      ))}
    </select>
  );
}

function FunctionRows({
  campaign,
  place,
  offers,
}: {
  campaign: string;
  place: FunctionCost;
  offers: Offer[];
}) {
  const file = place.file.split("/").at(-1);
  const lines = place.lines
    .filter(({ line }) => line > 0)
    .filter(({ cost }, rank) => rank < linesOfAFunction || cost.states_lost);
  return (
    <tbody>
      <tr>
        <th scope="row" title={place.file}>
          <code>{place.function}</code>{" "}
          <span className="muted small">{file && (place.in_target ? file : "KLEE's")}</span>
        </th>
        <Figures share={place.share} cost={place.cost} />
      </tr>
      {lines.map(({ line, callee, share, cost }) => (
        <tr key={`${line} ${callee}`} className="costs-line muted">
          <td>
            <code>
              {file}:{line}
            </code>
            {callee && ` in ${callee}`}
          </td>
          <Figures share={share} cost={cost} />
        </tr>
      ))}
      {offers.map(({ remedy, text, reason, command }) => (
        <tr key={text} className="costs-line">
          <td colSpan={4 + countKeys.length}>
            <div className="row">
              <Control
                className="button small"
                aria-label={`Add to draft: ${text}`}
                action={() => addEdits(campaign, [{ action: "remedy", remedy }], reason)}
              >
                <Plus /> <code>{text}</code>
              </Control>
              <CopyButton label={`Copy the command for ${text}`} text={command} />
              <span className="small">{reason}</span>
            </div>
          </td>
        </tr>
      ))}
    </tbody>
  );
}

function Figures({ share, cost }: { share: number; cost: Schemas["Cost"] }) {
  return (
    <>
      <td className="number">{formatPercent(share)}</td>
      <td className="costs-meter">
        <Meter share={share} />
      </td>
      <td className="number">{formatDuration(cost.solver_seconds ?? 0)}</td>
      {countKeys.map((key) => (
        <td key={key} className="number">
          {cost[key] ? formatCount(cost[key]) : ""}
        </td>
      ))}
    </>
  );
}
