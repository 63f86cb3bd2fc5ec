// The table's columns, and which rows it shows in which order.

import type { Parameter, Value } from "../../api/types";
import { formatValue } from "../../format/format";
import { type Configurations, isNumeric, magnitude, type TrialRow, valueOfTrial } from "../trialData";

export interface Column {
  /** Its name in a filter and in the address. */
  key: string;
  title: string;
  /** In rem. */
  width: number;
  numeric: boolean;
  read: (row: TrialRow) => Value | undefined;
  meaning?: string;
  isParameter?: boolean;
}

const figure = (
  key: string,
  title: string,
  width: number,
  read: Column["read"],
  meaning?: string,
): Column => ({
  key,
  title,
  width,
  numeric: true,
  read,
  meaning,
});

export const figureColumns = {
  trial: figure("trial", "Trial", 6.2, (row) => row.id),
  coverage: figure("coverage", "Coverage", 6.2, (row) => row.coverage, "The branches that it covered"),
  new: figure("new", "New", 4, (row) => row.newBranches, "Branches that no earlier trial covered"),
  unique: figure("unique", "Unique", 5, (row) => row.uniqueBranches, "Branches that no other trial covered"),
  iteration: figure("iteration", "Iter.", 3.8, (row) => row.iteration, "Iteration"),
  outcome: { ...figure("outcome", "Outcome", 10.5, (row) => row.outcome), numeric: false },
};

export function parameterColumn({ name, kind }: Parameter, known: Configurations): Column {
  return {
    key: name,
    title: name,
    width: Math.min(16, Math.max(kind === "categorical" ? 8 : 6.5, 2.4 + 0.48 * name.length)),
    numeric: isNumeric(kind),
    read: (row) => valueOfTrial(known, name, row.id),
    isParameter: true,
  };
}

/** `key` sorts upwards and `-key` downwards. Unset values come last either way. */
export function sortRows(rows: TrialRow[], columns: Column[], sort: string): TrialRow[] {
  const direction = sort.startsWith("-") ? -1 : 1;
  const column = columns.find(({ key }) => key === sort.replace(/^-/, ""));
  if (!column) return rows;
  const keyed = rows.map((row) => {
    const value = column.read(row) ?? undefined;
    return { row, key: value === undefined ? value : (magnitude(value) ?? formatValue(value)) };
  });
  const { compare } = new Intl.Collator("en", { numeric: true });
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === b) return 0;
    if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
    return direction * (typeof a === "number" && typeof b === "number" ? a - b : compare(`${a}`, `${b}`));
  });
  return keyed.map(({ row }) => row);
}
