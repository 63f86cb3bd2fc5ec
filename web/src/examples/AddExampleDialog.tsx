import { type ReactNode, useState } from "react";
import type { Schemas } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { Field } from "../components/fields";
import { Segmented } from "../components/Segmented";
import { addExamples } from "./commands";
import { uploadOf } from "./upload";

interface Props {
  campaign: string;
  /** Says what the example is wanted for, in place of the usual words. */
  description?: ReactNode;
  /** The gap that is to show what the example gained. */
  gap?: Schemas["Gap"];
  onClose: () => void;
}

const kinds = { one: "One input", each: "Sample files", ktests: "KLEE's tests" };

export function AddExampleDialog({ campaign, description, gap, onClose }: Props) {
  const [kind, setKind] = useState<keyof typeof kinds>("one");
  return (
    <FormDialog
      title="Add examples"
      description={
        description ??
        "Each is run on the target at once, and trials can start from it. One has up to 16 MiB."
      }
      submitLabel="Add"
      onSubmit={async (fields) => addExamples(campaign, await uploadOf(fields), gap)}
      onClose={onClose}
    >
      <div className="row">
        <Segmented label="Kind of example" value={kind} onChange={setKind} choices={kinds} />
      </div>
      {kind === "each" && (
        <Field label="Samples" name="each" type="file" multiple required help="Each makes an example." />
      )}
      {kind === "ktests" ? (
        <Field label=".ktest files" name="ktests" type="file" accept=".ktest" multiple required />
      ) : (
        <>
          <Field
            label="Arguments"
            name="arguments"
            help={
              kind === "each"
                ? "`@@` stands for the sample. Without it, the sample is standard input."
                : "As you would type them after the program's name, with quotes where needed."
            }
          />
          <Field
            label="Files"
            name="files"
            type="file"
            multiple
            help="The target finds them in its working folder, under these names."
          />
          <Field label="Standard input" name="stdin" type="file" />
        </>
      )}
    </FormDialog>
  );
}
