import { Plus } from "lucide-react";
import { useId, useState } from "react";
import type { Parameter, Schemas } from "../api/types";
import { ChoiceField, Field } from "../components/fields";
import { offeredValues } from "../edit/domain";
import { EditDialog } from "../edit/EditDialog";
import { formatValue } from "../format/format";

function edits(fields: FormData): Schemas["TypedEdit"][] {
  const values = fields.getAll("value");
  const conditions = fields
    .getAll("parameter")
    .filter(Boolean)
    .map((name, position) => `${name}=${String(values[position]).trim()}`);
  return [{ action: "forbid", conditions }];
}

export function ForbidDialog({ parameters, onClose }: { parameters: Parameter[]; onClose: () => void }) {
  const [numbers, setNumbers] = useState([1, 2]);
  return (
    <EditDialog
      title="Forbid a combination"
      description="No later trial meets all of these conditions. Each is a value, or a range such as 1..100."
      edits={edits}
      onClose={onClose}
    >
      {numbers.map((number) => (
        <Condition key={number} number={number} parameters={parameters} />
      ))}
      <div>
        <button
          type="button"
          className="button small"
          onClick={() => setNumbers([...numbers, numbers.length + 1])}
        >
          <Plus /> Another condition
        </button>
      </div>
    </EditDialog>
  );
}

function Condition({ number, parameters }: { number: number; parameters: Parameter[] }) {
  const list = useId();
  const [name, setName] = useState("");
  const chosen = parameters.find((parameter) => parameter.name === name);
  return (
    <div className="field-grid">
      <ChoiceField
        name="parameter"
        label={`Parameter ${number}`}
        choices={Object.fromEntries([["", "None"], ...parameters.map(({ name }) => [name, name]).toSorted()])}
        value={name}
        onChange={({ target }) => setName(target.value)}
        required={number === 1}
      />
      <Field
        key={name}
        name="value"
        label={`Value ${number}`}
        list={list}
        placeholder={
          chosen?.domain.form === "range" ? `${chosen.domain.min}..${chosen.domain.max}` : undefined
        }
        disabled={!name}
        required
      />
      <datalist id={list}>
        {(chosen ? offeredValues(chosen) : []).map(formatValue).map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </div>
  );
}
