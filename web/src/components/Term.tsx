import type { ReactNode } from "react";
import { Hint } from "./Hint";

const glossary = {
  Acc: "Accumulated coverage: the number of branches that at least one test covered. An iteration or a group counts only the tests of its trials.",
  Acc_30:
    "Acc of the first 30 trials alone, in the order they were proposed. It shows what a small budget would reach.",
  N_failed: "The number of finished trials that covered no branch. Their time was wasted.",
  SHAP: "A parameter's share in a trial's coverage, in branches, by a model fitted to the other trials. It separates the parameter from those that varied with it.",
  "R²": "How much of the variation in coverage the model predicts for trials that it has not seen. At 1 it predicts all; near 0, do not trust the effects.",
  complementarity: "The branches gained by merging two groups: Acc of both, less the Acc of the better one.",
  coverage: "The number of branches that one trial's tests take when they are replayed.",
  baseline: "The trial that opens each iteration, with every parameter at its default.",
  iteration: "A run of trials over one version of the parameter space. Edits take effect in the next one.",
  outlook:
    "The chance that the next trial covers a new branch, estimated as the share of trials that have a branch to themselves or, with seeds, of the later trials that found one. When it is low, refine the space or stop.",
  A12: "The chance that a run of the first campaign beats a run of the second, with a tie as half. At 0.5 they are alike.",
  U: "Mann-Whitney's U, with its two-sided p beside it. Three runs a side can give no p below 0.1.",
  draft: "The edits that wait for the next iteration. Until it starts, each can be undone.",
} as const;

export type TermName = keyof typeof glossary;

/** A word that explains itself. Children replace the word, as for a plural or a capital. */
export function Term({ name, children }: { name: TermName; children?: ReactNode }) {
  const [stem, subscript] = name.split("_");
  return (
    <Hint text={glossary[name]}>
      <button type="button" className="term">
        {children ?? stem}
        {!children && subscript && (
          <sub>
            <span className="visually-hidden">_</span>
            {subscript}
          </sub>
        )}
      </button>
    </Hint>
  );
}
