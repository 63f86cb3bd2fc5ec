import { useState } from "react";
import type { Schemas } from "../api/types";
import { Field, FormDialog, typed } from "../components/FormDialog";
import { formatDuration } from "../format/format";
import { changeBudget } from "./commands";

interface Props {
  name: string;
  budget: Schemas["Budget"];
  onClose: () => void;
}

const count = { type: "number", min: 1 };

const limit = (seconds: number | null | undefined) => ({
  defaultValue: seconds ? formatDuration(seconds) : "",
  placeholder: "No limit",
});

function fieldsOf(budget: Schemas["Budget"]) {
  return [
    { name: "iterations", label: "Iterations", defaultValue: String(budget.iterations), ...count },
    {
      name: "trials_per_iteration",
      label: "Trials per iteration",
      defaultValue: String(budget.trials_per_iteration),
      ...count,
    },
    {
      name: "trial_time",
      label: "Time per trial",
      defaultValue: formatDuration(budget.trial_time),
      help: "Such as 90s or 2m",
    },
    {
      name: "total_time",
      label: "Total time",
      ...limit(budget.total_time),
      help: "Such as 12h or 4d, less pauses",
    },
    { name: "cpu_time", label: "CPU time", ...limit(budget.cpu_time), help: "The sum of the trials' times" },
    {
      name: "plateau",
      label: "Plateau",
      ...limit(budget.plateau),
      help: "End when Acc is flat for this long",
    },
    {
      name: "workers",
      label: "Trials at once",
      defaultValue: String(budget.workers ?? ""),
      placeholder: "As many as fit",
      ...count,
    },
    { name: "memory", label: "Memory per trial", defaultValue: `${Math.round(budget.memory / 2 ** 20)}MiB` },
  ];
}

export function BudgetDialog({ name, budget, onClose }: Props) {
  const [fields] = useState(() => fieldsOf(budget));
  // Only what was edited is sent, since the fields show rounded amounts. The daemon reads their units.
  const edited = (form: FormData) =>
    fields.flatMap((field) => {
      const text = typed(form, field.name);
      return text && text !== field.defaultValue ? [[field.name, "type" in field ? Number(text) : text]] : [];
    });
  return (
    <FormDialog
      title={`Budget of ${name}`}
      description="A larger budget extends a finished campaign. An empty field stays as it is."
      submitLabel="Change"
      onSubmit={(form) => changeBudget(name, Object.fromEntries(edited(form)))}
      onClose={onClose}
    >
      <div className="field-grid">
        {fields.map((field) => (
          <Field key={field.name} {...field} />
        ))}
      </div>
    </FormDialog>
  );
}
