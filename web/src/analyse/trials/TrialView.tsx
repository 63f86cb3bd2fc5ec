import { useDeferredValue, useMemo } from "react";
import { Empty, Loaded } from "../../components/Panel";
import { Segmented } from "../../components/Segmented";
import { formatCount } from "../../format/format";
import { useSteady } from "../../live/useSteady";
import { useViewChoice, useViewState } from "../../location/useLocation";
import { useHidden, useOrderedParameters } from "../parameters/useEffects";
import { useSelection } from "../selection";
import type { Trials } from "../trialData";
import { useConfigurations, useTrials } from "../useTrials";
import { View } from "../View";
import { filterRows } from "./filter";
import { figureColumns, parameterColumn, sortRows } from "./rows";
import { Table } from "./Table";
import "./trials.css";

const useRowChoice = () => useViewChoice("rows", ["all", "selected"]);

export function TrialView() {
  const [filter, setFilter] = useViewState("filter");
  const [shown, setShown] = useRowChoice();
  const { choice } = useSelection();
  return (
    <View
      name="trials"
      actions={
        <>
          <input
            type="search"
            className="trial-filter"
            aria-label="Filter trials"
            placeholder="Filter: search=bfs coverage>900"
            title="Terms such as search=bfs, coverage=900..1,200, unique>0, failed or #12. A trial must meet all of them."
            value={filter ?? ""}
            onChange={(event) => setFilter(event.target.value || null)}
          />
          {choice && (
            <Segmented
              label="Rows"
              value={shown}
              choices={{ all: "All", selected: "Selected" }}
              onChange={setShown}
            />
          )}
        </>
      }
    >
      <Loaded query={useTrials()}>{(trials) => <Rows trials={trials} filter={filter ?? ""} />}</Loaded>
    </View>
  );
}

function useColumns(trials: Trials) {
  const { known } = useConfigurations();
  // The model reorders the parameters as trials finish. The user's own changes come from another view.
  const parameters = useSteady(useOrderedParameters(), "");
  const { rows, hasBranchSets } = trials;
  const hasIterations = rows[0]?.iteration !== rows.at(-1)?.iteration;
  const hasOutcomes = rows.some(({ outcome }) => outcome !== "unknown");
  const [hidden] = useHidden();
  const all = useMemo(
    () => [
      ...Object.values(figureColumns),
      ...parameters.map((parameter) => parameterColumn(parameter, known)),
    ],
    [parameters, known],
  );
  const shown = useMemo(() => {
    const useful: Record<string, boolean> = {
      new: hasBranchSets,
      unique: hasBranchSets,
      iteration: hasIterations,
      outcome: hasOutcomes,
    };
    return all.filter(({ key, isParameter }) => (isParameter ? !hidden.has(key) : (useful[key] ?? true)));
  }, [all, hidden, hasBranchSets, hasIterations, hasOutcomes]);
  return { all, shown };
}

function Rows({ trials, filter: typed }: { trials: Trials; filter: string }) {
  const filter = useDeferredValue(typed);
  const [word, setSort] = useViewState("sort");
  const sort = word ?? "-trial";
  const [rowChoice] = useRowChoice();
  const { ids } = useSelection();
  const { error } = useConfigurations();
  const { all, shown } = useColumns(trials);
  const sorted = useMemo(() => sortRows(trials.rows, all, sort), [trials, all, sort]);
  const filtered = useMemo(() => filterRows(sorted, all, filter), [sorted, all, filter]);
  const only = rowChoice === "selected" ? ids : undefined;
  const rows = useMemo(
    () => (only ? filtered.rows.filter(({ id }) => only.has(id)) : filtered.rows),
    [filtered, only],
  );
  const complaint =
    filtered.complaint ?? (error && `The trials' values could not be loaded. ${error.message}`);
  return (
    <>
      {rows.length > 0 ? (
        <Table rows={rows} columns={shown} sort={sort} onSort={setSort} />
      ) : (
        <Empty title={only ? "No selected trial meets the filter" : "No trial meets the filter"}>
          A filter reads like <code>search=bfs coverage&gt;900</code> or <code>failed</code>.
        </Empty>
      )}
      <p className="view-footer" role="status">
        {rows.length < trials.rows.length && `${formatCount(rows.length)} of `}
        {formatCount(trials.rows.length)} trials
        {complaint && <span className="complaint"> · {complaint}</span>}
      </p>
    </>
  );
}
