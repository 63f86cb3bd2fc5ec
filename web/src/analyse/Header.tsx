// The counts of what is analysed, the choice of iteration, and the selection's figures.

import { X } from "lucide-react";
import { Control } from "../actions/Control";
import { useAction } from "../actions/useAction";
import { useCampaign } from "../api/queries";
import type { Parameter } from "../api/types";
import { IconButton } from "../components/Hint";
import { Term } from "../components/Term";
import { formatCondition, formatCount, formatOrigins, plural } from "../format/format";
import { changeView } from "../location/useLocation";
import { Choose } from "./Choose";
import type { Choice } from "./choice";
import { makeGroup } from "./groups/changes";
import { useGroups, usePair } from "./groups/useGroups";
import { useScope } from "./scope";
import { clearSelection, useSelection } from "./selection";
import { isNumeric } from "./trialData";
import { useParameters } from "./useTrials";

export function Header() {
  const { choice } = useSelection();
  return (
    <div className="analyse-header">
      <Counts />
      {choice ? (
        <SelectionBar choice={choice} />
      ) : (
        <p className="muted small selection-prompt">Lasso the map, tick trials or click a value to select</p>
      )}
    </div>
  );
}

function byType(parameters: Parameter[]): string {
  const types = parameters.map(({ kind }) => (isNumeric(kind) ? "numeric" : kind));
  return ["boolean", "numeric", "categorical"]
    .map((type) => [types.filter((other) => other === type).length, type])
    .flatMap(([count, type]) => (count ? `${count} ${type}` : []))
    .join(", ");
}

function Counts() {
  const { campaign, iteration } = useScope();
  const status = useCampaign(campaign).data;
  const parameters = useParameters();
  if (!status) return <div className="counts" />;
  const figures = status.iterations.find(({ number }) => number === iteration) ?? status;
  const iterations = status.iterations.map(({ number }) => [`${number}`, `Iteration ${number}`] as const);
  return (
    <div className="counts">
      {(iterations.length > 1 || iteration) && (
        <Choose
          label="Trials to analyse"
          value={`${iteration ?? ""}`}
          choices={[["", "All iterations"], ...iterations]}
          onChange={(number) => changeView({ iteration: number || null }, "push")}
        />
      )}
      <span>
        <b>{formatCount(figures.trials)}</b> trials, <b>{formatCount(figures.n_failed)}</b>{" "}
        <Term name="N_failed">failed</Term>
      </span>
      <span className="truncate">
        <Term name="Acc" /> <b>{formatCount(figures.acc)}</b>
        {status.total_branches > 0 && ` of ${formatCount(status.total_branches)}`} branches
        {formatOrigins(figures.acc_by_origin) && ` (${formatOrigins(figures.acc_by_origin)})`}
      </span>
      {parameters.length > 0 && (
        <span className="truncate" title={byType(parameters)}>
          <b>{parameters.length}</b> parameters: {byType(parameters)}
        </span>
      )}
    </div>
  );
}

function SelectionBar({ choice }: { choice: Choice }) {
  const scope = useScope();
  const { figures, error } = useSelection();
  const groups = useGroups().data;
  const pair = usePair();
  const make = useAction(async (name: string) =>
    choice.kind === "group" ? null : makeGroup(scope, choice, name, pair),
  );
  const origin =
    choice.kind === "parameter"
      ? `${choice.parameter} = ${formatCondition(choice.condition)}`
      : choice.kind === "group" && groups?.find(({ id }) => id === choice.group)?.name;
  // Trials that were picked by hand stay selected, and go into the group, whichever iteration is shown.
  const size = choice.kind === "trials" ? choice.trials.length : figures?.size;
  const part = figures?.size === size ? "" : `, ${formatCount(figures?.size)}`;
  const where = figures && scope.iteration && `${part} in iteration ${scope.iteration}`;
  return (
    <form
      className="selection-bar"
      aria-label="Selection"
      onSubmit={(event) => {
        event.preventDefault();
        void make.run(String(new FormData(event.currentTarget).get("name")));
      }}
    >
      {origin && (
        <span className="truncate" title={origin}>
          {origin}
        </span>
      )}
      <output className={error ? "truncate" : undefined}>
        {error?.message ?? <b>{size === undefined ? "Selecting…" : `${plural(size, "trial")} selected`}</b>}
        {!error && where}
        {figures?.acc != null && ` · Acc ${formatCount(figures.acc)}`}
        {formatOrigins(figures?.acc_by_origin) && ` (${formatOrigins(figures?.acc_by_origin)})`}
        {figures?.mean != null && ` · mean ${formatCount(figures.mean)}`}
      </output>
      {choice.kind !== "group" && (
        <>
          <input name="name" aria-label="Name of the new group" placeholder="Name" autoComplete="off" />
          <Control
            type="submit"
            className="button small primary"
            aria-disabled={make.busy}
            disabled={!size || error !== null}
          >
            Make group
          </Control>
        </>
      )}
      <IconButton label="Clear selection" className="small" onClick={clearSelection}>
        <X />
      </IconButton>
    </form>
  );
}
