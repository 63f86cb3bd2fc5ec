import { useId, useState } from "react";
import type { Schemas } from "../api/types";
import { typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { TheirChanges, useSharedFields } from "../components/sharedFields";
import { EditDialog } from "../edit/EditDialog";
import { formatValue } from "../format/format";

interface Props {
  space: Schemas["Space"];
  onClose: () => void;
}

const valueHelp = "`unset` leaves the option out.";

/** For any option. One that is being tuned is excluded, and held at the value. */
export function FixDialog({ space, onClose }: Props) {
  const list = useId();
  const [option, setOption] = useState("");
  const name = option.trim().replace(/^-+/, "");
  const isTuned = space.parameters.some((parameter) => parameter.name === name);
  const fixedAt = Object.hasOwn(space.fixed, name)
    ? `It is fixed at ${formatValue(space.fixed[name])} now.`
    : undefined;
  function edits(fields: FormData): Schemas["TypedEdit"][] {
    const value = typed(fields, "value") ?? "";
    return [isTuned ? { action: "exclude", parameter: name, value } : { action: "fix", option: name, value }];
  }
  return (
    <EditDialog
      title="Fix a value"
      description="Every later trial gets this option."
      edits={edits}
      onClose={onClose}
    >
      <div className="field-grid">
        <Field
          label="Option"
          list={list}
          value={option}
          onChange={({ target }) => setOption(target.value)}
          help={isTuned ? "It is then no longer tuned." : fixedAt}
          required
        />
        <Field name="value" label="Value" help={valueHelp} required />
      </div>
      <datalist id={list}>
        {[...space.parameters.map(({ name }) => name), ...Object.keys(space.fixed)].map((known) => (
          <option key={known} value={known} />
        ))}
      </datalist>
    </EditDialog>
  );
}

/** For an option that is fixed already. */
export function FixedOptionDialog({ option, space, onClose }: Props & { option: string }) {
  const { bind, edited, theirs, text } = useSharedFields({ value: formatValue(space.fixed[option]) });
  return (
    <EditDialog
      title={option}
      description="Every trial gets this option."
      edits={() => edited.map((field) => ({ action: "fix", option, value: text(field) }))}
      onClose={onClose}
    >
      <Field {...bind("value")} label="Value" help={valueHelp} required />
      <TheirChanges changes={theirs} labels={{ value: "Value" }} />
    </EditDialog>
  );
}
