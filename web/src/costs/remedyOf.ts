// The remedy that a form's fields describe.

import type { Schemas } from "../api/types";

type Remedy = Schemas["Remedy"];
export type RemedyKind = Remedy["kind"];

const words = (text = "") => text.split(/[\s,]+/).filter(Boolean);

function wholeNumber(word: string): number {
  if (!/^-?\d{1,15}$/.test(word)) throw new Error(`\`${word}\` is not a whole number of at most 15 digits.`);
  return Number(word);
}

export function remedyOf(kind: RemedyKind, field: (name: string) => string | undefined): Remedy {
  switch (kind) {
    case "model":
      return { kind, functions: words(field("functions")), source: field("source") };
    case "skip": {
      const returns = field("returns");
      return { kind, function: field("function") ?? "", returns: returns ? wholeNumber(returns) : undefined };
    }
    case "split": {
      const cases = words(field("cases")).map(wholeNumber);
      return { kind, place: field("place") ?? "", variable: field("variable"), cases };
    }
    case "assume":
      return { kind, condition: field("condition") ?? "" };
  }
}
