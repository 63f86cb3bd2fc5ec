import { useState } from "react";
import type { Schemas } from "../api/types";
import { Checkbox, typed } from "../components/FormDialog";
import { ChoiceField, Field, LinesField } from "../components/fields";
import { Segmented } from "../components/Segmented";
import { EditDialog } from "../edit/EditDialog";
import { linesOf } from "../format/lines";
import { conditionsHelp } from "./words";

const forms = { values: "A list", range: "A range", flag: "On or off" };

const kinds: Record<Schemas["ParameterKind"] | "", string> = {
  "": "As the values suggest",
  boolean: "Boolean",
  integer: "Integer",
  float: "Float",
  duration: "Duration",
  categorical: "Categorical",
};

function edits(fields: FormData): Schemas["TypedEdit"][] {
  const text = (name: string) => typed(fields, name);
  const [fewest, most] = [text("fewest"), text("most")];
  return [
    {
      action: "add-parameter",
      parameter: text("option") ?? "",
      values: fields.has("min") ? [`${text("min")}..${text("max")}`] : linesOf(text("values") ?? ""),
      type: text("type") as Schemas["ParameterKind"] | undefined,
      default: text("default"),
      log: fields.has("log"),
      optional: fields.has("optional"),
      repeat: fewest || most ? [Number(fewest ?? 1), Number(most ?? fewest)] : undefined,
      when: linesOf(text("when") ?? ""),
      length: text("length") ? Number(text("length")) : undefined,
      description: text("description"),
    },
  ];
}

export function AddParameterDialog({ onClose }: { onClose: () => void }) {
  const [form, setForm] = useState<keyof typeof forms>("values");
  return (
    <EditDialog
      title="Add a parameter"
      description="Start tuning another of KLEE's options."
      edits={edits}
      onClose={onClose}
    >
      <div className="field-grid">
        <Field name="option" label="Option" placeholder="max-forks" required />
        <Field name="description" label="What it does" />
      </div>
      <div className="row">
        <Segmented label="Its values are" value={form} choices={forms} onChange={setForm} />
      </div>
      <div className="field-grid">
        <Checkbox name="optional" label="Also try leaving it out" />
        {form === "range" && <Checkbox name="log" label="Log scale" />}
      </div>
      {form === "values" && (
        <LinesField name="values" label="Values" rows={3} help="One on each line." required />
      )}
      <div className="field-grid">
        {form === "range" && (
          <>
            <Field name="min" label="From" required />
            <Field name="max" label="To" required />
          </>
        )}
        <Field name="default" label="Default" placeholder="unset" />
        <ChoiceField name="type" label="Type" choices={kinds} />
        <Field name="fewest" label="Fewest times it is given" type="number" min={0} placeholder="1" />
        <Field name="most" label="Most times it is given" type="number" min={1} placeholder="1" />
        <Field name="length" label="Length, if KLEE reads a file of values" type="number" min={1} />
      </div>
      <LinesField name="when" label="Only when" rows={2} help={conditionsHelp} />
    </EditDialog>
  );
}
