import type { Schemas } from "../api/types";
import { Field } from "../components/fields";
import type { Bind } from "../components/sharedFields";

export type BudgetEntry = Exclude<keyof Schemas["BudgetChange"], "lift">;

export const budgetLabels: Record<BudgetEntry, string> = {
  iterations: "Iterations",
  trials_per_iteration: "Trials per iteration",
  trial_time: "Time per trial",
  total_time: "Total time",
  cpu_time: "CPU time",
  plateau: "Plateau",
  workers: "Trials at once",
  memory: "Memory per trial",
};

const count = { type: "number", min: 1 };
const limit = { placeholder: "No limit" };

export function BudgetFields({ bind }: { bind: Bind<BudgetEntry> }) {
  const entry = (name: BudgetEntry) => ({ label: budgetLabels[name], ...bind(name) });
  return (
    <div className="field-grid">
      <Field {...entry("iterations")} {...count} required />
      <Field {...entry("trials_per_iteration")} {...count} required />
      <Field {...entry("trial_time")} help="Such as 90s or 2m" required />
      <Field {...entry("total_time")} {...limit} help="Such as 12h or 4d, less pauses" />
      <Field {...entry("cpu_time")} {...limit} help="The sum of the times of all trials and mutation runs" />
      <Field {...entry("plateau")} {...limit} help="End when Acc is flat for this long" />
      <Field {...entry("workers")} {...count} placeholder="As many as fit" />
      <Field {...entry("memory")} required />
    </div>
  );
}
