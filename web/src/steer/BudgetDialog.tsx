import type { Schemas } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { TheirChanges, useSharedFields } from "../components/sharedFields";
import { formatDuration } from "../format/format";
import { type BudgetEntry, BudgetFields, budgetLabels } from "./BudgetFields";
import { changeBudget } from "./commands";

interface Props {
  name: string;
  budget: Schemas["Budget"];
  onClose: () => void;
}

const counts: BudgetEntry[] = ["iterations", "trials_per_iteration", "workers"];

const limit = (seconds: number | null | undefined) => (seconds ? formatDuration(seconds) : "");

export function BudgetDialog({ name, budget, onClose }: Props) {
  const { bind, edited, theirs, text } = useSharedFields<BudgetEntry>({
    iterations: String(budget.iterations),
    trials_per_iteration: String(budget.trials_per_iteration),
    trial_time: formatDuration(budget.trial_time),
    total_time: limit(budget.total_time),
    cpu_time: limit(budget.cpu_time),
    plateau: limit(budget.plateau),
    workers: String(budget.workers ?? ""),
    memory: `${Math.round(budget.memory / 2 ** 20)}MiB`,
  });
  // Only what was edited is sent, since the fields show rounded amounts. The daemon reads their units.
  const amounts = edited
    .filter(text)
    .map((entry) => [entry, counts.includes(entry) ? Number(text(entry)) : text(entry)]);
  const lift = edited.filter((entry) => !text(entry));
  return (
    <FormDialog
      title={`Budget of ${name}`}
      description="A larger budget extends a finished campaign. To lift a limit, empty its field."
      submitLabel="Change"
      onSubmit={() => changeBudget(name, { ...Object.fromEntries(amounts), lift })}
      onClose={onClose}
    >
      <BudgetFields bind={bind} />
      <TheirChanges changes={theirs} labels={budgetLabels} />
    </FormDialog>
  );
}
