import type { Schemas } from "../api/types";

type Stored = Schemas["StoredEdit"];

export interface Batch<T extends Stored = Stored> {
  /** That of its first edit. */
  id: number;
  edits: T[];
  text: string;
  reason: string | undefined;
}

/** The edits that were made together. They have one reason, and are undone as one. */
export function batchesOf<T extends Stored>(all: T[]): Batch<T>[] {
  return [...new Set(all.map(({ batch }) => batch))].map((id) => {
    const edits = all.filter(({ batch }) => batch === id);
    return {
      id,
      edits,
      text: edits.map(({ text }) => text).join("; "),
      reason: edits[0]?.reason ?? undefined,
    };
  });
}
