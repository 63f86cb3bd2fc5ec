// The filter of the table of trials. It takes values as the page shows them, in any letter case.

import type { Value } from "../../api/types";
import { formatValue } from "../../format/format";
import { failureName, outcomeNames } from "../../trial/outcomeNames";
import type { TrialRow } from "../trialData";
import { type Column, figureColumns } from "./rows";

type Test = (row: TrialRow) => boolean;

const NUMBER = String.raw`-?(?:\d{1,3}(?:,\d{3})+|\d*\.?\d+)(?:\.\d+)?(?:e[+-]?\d+)?`;
const single = new RegExp(`^${NUMBER}$`);
const closedRange = new RegExp(`^(${NUMBER})[-–](${NUMBER})$`);
const openRange = new RegExp(`^(${NUMBER})?\\.\\.(${NUMBER})?$`);
const between = new RegExp(`^(${NUMBER})(<=?)([^<>=]+)(<=?)(${NUMBER})$`);

const toNumber = (text: string) => Number(text.replaceAll(",", ""));

/** Both ends of `5`, `5..9`, `5-9`, `5..` or `..9`. */
function parseRange(text: string): [number, number] | undefined {
  if (single.test(text)) return [toNumber(text), toNumber(text)];
  const [, from, to] = openRange.exec(text) ?? closedRange.exec(text) ?? [];
  if (!from && !to) return undefined;
  const ends = [from ? toNumber(from) : -Infinity, to ? toNumber(to) : Infinity];
  return [Math.min(...ends), Math.max(...ends)];
}

const isWithin = (item: Value, range: [number, number] | undefined) =>
  range !== undefined && typeof item === "number" && item >= range[0] && item <= range[1];

const comparisons: Record<string, (item: number, bound: number) => boolean> = {
  "<": (item, bound) => item < bound,
  "<=": (item, bound) => item <= bound,
  ">": (item, bound) => item > bound,
  ">=": (item, bound) => item >= bound,
};

/** What a term can match in a cell: its value, a list's items, and an outcome's name on the page. */
function readings(column: Column, row: TrialRow): Value[] {
  const value = column.read(row);
  if (value === undefined) return [];
  if (column === figureColumns.outcome)
    return [value, row.coverage === 0 ? failureName(row.outcome) : outcomeNames[row.outcome]];
  return Array.isArray(value) ? [formatValue(value), ...value] : [value];
}

const spelling = (text: string) => text.toLowerCase().replaceAll(", ", ",");

/** A bare number is a trial's or a coverage, as either may be copied from the table. */
function parseWord(word: string, columns: Column[]): Test {
  if (word === "failed") return (row) => row.coverage === 0;
  if (word === "baseline") return (row) => row.baseline;
  const range = parseRange(word.replaceAll("#", ""));
  if (range)
    return (row) => isWithin(row.id, range) || (!word.startsWith("#") && isWithin(row.coverage, range));
  const worded = columns.filter(({ numeric }) => !numeric);
  const has = (item: Value) => typeof item === "string" && spelling(item).includes(word);
  return (row) => worded.some((column) => readings(column, row).some(has));
}

/** A test, or what is wrong with the term. */
function parseTerm(term: string, columns: Column[]): Test | string {
  const [, name, operator = "", text = ""] = /^([^"]+?)(!=|<=|>=|==?|<|>)(.*)$/.exec(term) ?? [];
  if (name === undefined) return parseWord(term.replaceAll('"', ""), columns);
  const column = columns.find(({ key, title }) =>
    [key, title].map(spelling).includes(name.replace(/^-+/, "")),
  );
  if (!column) return `There is no column ${name}`;
  const wanted = text.replaceAll('"', "");
  if (wanted === "") return () => true;
  const compare = comparisons[operator];
  if (compare && !single.test(wanted)) return `${operator} needs a number, and ${wanted} is none`;
  const [bound, range] = [toNumber(wanted), parseRange(wanted)];
  const matches = compare
    ? (item: Value) => typeof item === "number" && compare(item, bound)
    : (item: Value) => isWithin(item, range) || spelling(formatValue(item)) === wanted;
  return (row) => readings(column, row).some(matches) !== (operator === "!=");
}

function termsOf(filter: string): string[] {
  const tight = filter
    .toLowerCase()
    .replace(/\[[^\]]*\]|"[^"]*"/g, spelling)
    .replace(/(?<=\d)(\s*(\.\.|–)\s*|\s+-\s+)(?=\d)/g, "..")
    .replace(/\s*(!=|<=|>=|=|<|>)\s*/g, "$1");
  return (tight.match(/(?:[^\s"]|"[^"]*")+/g) ?? []).flatMap((term) => {
    const [, low, above, name, below, high] = between.exec(term) ?? [];
    return name
      ? [`${name}${above?.replace("<", ">")}${low}`, `${name}${below}${high}`]
      : term.replace(/,$/, "");
  });
}

/** A row must meet every term. A term that makes no sense is ignored, and named in `complaint`. */
export function filterRows(rows: TrialRow[], columns: Column[], filter: string) {
  const parsed = termsOf(filter).map((term) => parseTerm(term, columns));
  const tests = parsed.filter((test) => typeof test !== "string");
  return {
    rows: tests.length > 0 ? rows.filter((row) => tests.every((test) => test(row))) : rows,
    complaint: parsed.find((test) => typeof test === "string"),
  };
}
