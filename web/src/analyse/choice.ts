// What the user selected, and its word in the address.

import type { Schemas } from "../api/types";
import { decodeIds, encodeIds } from "./trialIds";

type Condition = Schemas["Condition"];

/** A value, a branch or a group stays a rule, so that it takes in the trials that finish later. */
export type Choice =
  | { kind: "trials"; trials: number[] }
  | { kind: "parameter"; parameter: string; condition: Condition }
  | { kind: "branch"; branch: number }
  | { kind: "group"; group: string };

const GROUP = "group-";
const BRANCH = "branch-";

/** Null if nothing is chosen. */
export function formatChoice(choice: Choice): string | null {
  switch (choice.kind) {
    case "trials":
      return encodeIds(choice.trials) || null;
    case "parameter":
      return JSON.stringify([choice.parameter, choice.condition]);
    case "branch":
      return BRANCH + choice.branch;
    case "group":
      return GROUP + choice.group;
  }
}

export function parseChoice(word: string): Choice | undefined {
  if (word.startsWith(GROUP)) return { kind: "group", group: word.slice(GROUP.length) };
  if (/^branch-\d{1,9}$/.test(word)) return { kind: "branch", branch: Number(word.slice(BRANCH.length)) };
  if (!word.startsWith("[")) {
    const trials = decodeIds(word);
    return trials.length > 0 ? { kind: "trials", trials } : undefined;
  }
  try {
    const [parameter, condition] = JSON.parse(word);
    const sound = typeof parameter === "string" && ("is" in condition || "min" in condition.between);
    return sound ? { kind: "parameter", parameter, condition } : undefined;
  } catch {
    return undefined;
  }
}
