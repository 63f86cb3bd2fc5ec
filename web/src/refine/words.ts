// Suggestions, rules and differences as people read them.

import type { Schemas } from "../api/types";
import { formatCondition, formatValue } from "../format/format";

export function combinationInWords(combination: Schemas["Combination"]): string {
  return Object.entries(combination)
    .map(([name, condition]) => `${name}=${formatCondition(condition)}`)
    .join(" with ");
}

export const conditionsHelp =
  "Such as `engine=fork`, one on each line. Lines for one parameter are alternatives.";

/** One `name=condition` for each alternative, as `refine when` takes them. */
export const conditionLines = (when: Schemas["Activation"] | undefined) =>
  Object.entries(when ?? {}).flatMap(([name, any]) => any.map((it) => `${name}=${formatCondition(it)}`));

export const activationInWords = (when: Schemas["Activation"]) =>
  Object.entries(when)
    .map(([name, any]) => `${name}=${any.map(formatCondition).join(" or ")}`)
    .join(" and ");

const verbs = {
  remove: "Remove",
  range: "Narrow to",
  forbid: "Forbid",
  default: "Default to",
  exclude: "Exclude",
  fix: "Stop passing",
};

export function suggestionInWords({
  action,
  parameter,
  value,
  edits,
}: Schemas["Suggestion"]): [verb: string, subject: string] {
  const edit = edits.at(-1);
  if (edit?.action === "forbid") return [verbs.forbid, combinationInWords(edit.combination)];
  const isWhole = action === "exclude" || action === "fix";
  return [verbs[action], isWhole ? parameter : `${parameter}=${formatValue(value)}`];
}

/** A line of a diff in pieces, each marked if the other side lacks it. Joined, they are the line. */
export function markDifferences(line: string, other: string) {
  const split = (text: string) => [...text.matchAll(/[,;] |(?:(?![,;] ).)+/gs)];
  const shared = new Set(split(other).map(([text]) => text));
  return split(line).map(({ 0: text, index }) => ({
    text,
    index,
    differs: !/^[,;] $/.test(text) && !shared.has(text),
  }));
}
