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

type Test = (row: TrialRow) => boolean;

const comparisons: Record<string, (item: number, bound: number) => boolean> = {
  "<": (item, bound) => item < bound,
  "<=": (item, bound) => item <= bound,
  ">": (item, bound) => item > bound,
  ">=": (item, bound) => item >= bound,
};

const items = (value: Value | undefined) =>
  Array.isArray(value) ? value : value === undefined ? [] : [value];

function parseTerm(term: string, columns: Column[]): Test | string {
  if (term === "failed") return (row) => row.coverage === 0;
  if (term === "baseline") return (row) => row.baseline;
  if (/^#?\d+$/.test(term)) return (row) => row.id === Number(term.replace("#", ""));
  const [, name, operator = "", quoted = ""] = /^(.+?)(!=|<=|>=|=|<|>)(.*)$/.exec(term) ?? [];
  const wanted = quoted.replaceAll('"', "").toLowerCase();
  if (name === undefined) {
    const worded = columns.filter(({ numeric }) => !numeric);
    const word = term.replaceAll('"', "").toLowerCase();
    const has = (item: Value) => typeof item === "string" && item.toLowerCase().includes(word);
    return (row) => worded.some(({ read }) => items(read(row)).some(has));
  }
  const column = columns.find(({ key }) => key === name);
  if (!column) return `There is no column ${name}`;
  if (wanted === "") return () => true;
  const compare = comparisons[operator];
  const bound = Number(wanted);
  if (compare && Number.isNaN(bound)) return `${operator} needs a number, and ${wanted} is none`;
  const matches = compare
    ? (item: Value) => typeof item === "number" && compare(item, bound)
    : (item: Value) => item === bound || formatValue(item).toLowerCase() === wanted;
  return (row) => items(column.read(row)).some(matches) !== (operator === "!=");
}

/** A row must meet every term. A term that makes no sense is ignored, and named in `complaint`. */
export function filterRows(rows: TrialRow[], columns: Column[], filter: string) {
  const terms = filter.replace(/\s*(!=|<=|>=|=|<|>)\s*/g, "$1").match(/(?:[^\s"]|"[^"]*")+/g) ?? [];
  const parsed = terms.map((term) => parseTerm(term, columns));
  const tests = parsed.filter((test) => typeof test !== "string");
  return {
    rows: tests.length > 0 ? rows.filter((row) => tests.every((test) => test(row))) : rows,
    complaint: parsed.find((test) => typeof test === "string"),
  };
}
