import { useState } from "react";
import { FormDialog, typed } from "../components/FormDialog";
import { Field, LinesField } from "../components/fields";
import { Segmented } from "../components/Segmented";
import { addEdits } from "../edit/draft";
import { ReasonField } from "../edit/EditDialog";
import { type RemedyKind, remedyOf } from "./remedyOf";

const kinds = { model: "Model", skip: "Skip", split: "Split", assume: "Assume" };

const descriptions = {
  model: "KLEE calls a simpler function in place of a costly one.",
  skip: "KLEE leaves out the calls of a function, such as one that only prints.",
  split: "KLEE makes a symbolic value concrete, with a path for each of a few cases.",
  assume: "KLEE explores only the inputs that meet a condition.",
};

interface Props {
  campaign: string;
  shippedModels: string[];
  onClose: () => void;
}

export function RemedyDialog({ campaign, shippedModels, onClose }: Props) {
  const [kind, setKind] = useState<RemedyKind>("model");
  function save(fields: FormData) {
    const remedy = remedyOf(kind, (name) => typed(fields, name));
    return addEdits(campaign, [{ action: "remedy", remedy }], typed(fields, "reason"));
  }
  return (
    <FormDialog
      title="Add a remedy"
      description={descriptions[kind]}
      submitLabel="Add to draft"
      onSubmit={save}
      onClose={onClose}
    >
      <Segmented label="Kind of remedy" value={kind} choices={kinds} onChange={setKind} />
      {kind === "model" && (
        <>
          <Field name="functions" label="Functions" required />
          <LinesField
            name="source"
            label="Source in C"
            rows={8}
            help={`\`__real_NAME\` calls the original. Leave it empty for kleetune's model of ${shippedModels.join(", ")}.`}
          />
        </>
      )}
      {kind === "skip" && (
        <div className="field-grid">
          <Field name="function" label="Function" required />
          <Field name="returns" label="Its result" placeholder="0" />
        </div>
      )}
      {kind === "split" && (
        <>
          <Field
            name="place"
            label="Place"
            help="A function, for its look-ups in constant tables, or `FILE:LINE`, for its indices and sizes."
            required
          />
          <div className="field-grid">
            <Field name="variable" label="Variable" help="An integer of the function, to split instead." />
            <Field name="cases" label="Cases" help="Without any: 0, 1, 2 and five more." />
          </div>
        </>
      )}
      {kind === "assume" && (
        <Field
          name="condition"
          label="Condition in C"
          help={"As in `argc > 1`, `only(arg(1), \"a-z\")` or `input(0) == '{'`."}
          required
        />
      )}
      <ReasonField />
    </FormDialog>
  );
}
