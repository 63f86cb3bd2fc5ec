// The daemon's columns of trials, in the shape that the views read.

import { extent } from "d3-array";
import type { Schemas, Value } from "../api/types";

export interface TrialRow {
  id: number;
  iteration: number;
  coverage: number;
  /** Both are undefined without branch sets. */
  newBranches: number | undefined;
  uniqueBranches: number | undefined;
  outcome: Schemas["OutcomeKind"];
  baseline: boolean;
}

export interface Trials {
  rows: TrialRow[];
  byId: ReadonlyMap<number, TrialRow>;
  hasBranchSets: boolean;
  /** The ends of the colour scale: the least coverage above zero, and the most. */
  least: number;
  most: number;
}

export function readTrials(table: Schemas["TrialTable"]): Trials {
  const baselines = new Set(table.baselines);
  const rows = table.id.map((id, row) => ({
    id,
    iteration: table.iteration[row] ?? 1,
    coverage: table.coverage[row] ?? 0,
    newBranches: table.new_branches?.[row],
    uniqueBranches: table.unique_branches?.[row],
    outcome: table.outcomes[table.outcome[row] ?? 0] ?? "unknown",
    baseline: baselines.has(id),
  }));
  const [least = 0, most = 0] = extent(table.coverage, (coverage) => coverage || undefined);
  const byId = new Map(rows.map((row) => [row.id, row]));
  return { rows, byId, hasBranchSets: table.new_branches !== null, least, most };
}

const inactive = Symbol("inactive");

export interface Configurations {
  trials: ReadonlySet<number>;
  /** By parameter, and then by trial id. */
  values: ReadonlyMap<string, readonly (Value | typeof inactive)[]>;
}

export const noConfigurations: Configurations = { trials: new Set(), values: new Map() };

export function withValues(known: Configurations, table: Schemas["ValueTable"]): Configurations {
  const values = new Map(known.values);
  for (const column of table.parameters) {
    const byTrial = known.values.get(column.name)?.slice() ?? [];
    table.id.forEach((id, row) => {
      byTrial[id] = column.values[column.codes[row] ?? 0] ?? null;
    });
    for (const id of column.inactive ?? []) byTrial[id] = inactive;
    values.set(column.name, byTrial);
  }
  return { trials: new Set([...known.trials, ...table.id]), values };
}

/**
 * Undefined until the trial's configuration has arrived, and if the trial fails the parameter's conditions. A trial
 * older than the parameter left it unset.
 */
export function valueOfTrial(known: Configurations, parameter: string, trial: number): Value | undefined {
  const value = known.values.get(parameter)?.[trial];
  if (value === inactive) return undefined;
  return value ?? (known.trials.has(trial) ? null : undefined);
}

/** A number, or a list's sum, as the daemon's comparisons take it. */
export function magnitude(value: Value | undefined): number | undefined {
  if (typeof value === "number") return value;
  if (!Array.isArray(value) || !value.every((item) => typeof item === "number")) return undefined;
  return value.reduce((sum, item) => sum + item, 0);
}

export const isNumeric = (kind: Schemas["ParameterKind"]) => kind !== "boolean" && kind !== "categorical";
