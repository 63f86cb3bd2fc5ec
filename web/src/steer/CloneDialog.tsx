import { Checkbox, FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { cloneCampaign } from "./commands";

export function CloneDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const clone = (fields: FormData) =>
    cloneCampaign(name, {
      name: typed(fields, "name") ?? "",
      with_tests: fields.has("with_tests"),
      start: fields.has("start"),
    });
  return (
    <FormDialog
      title={`Clone ${name}`}
      description="The clone gets its settings, space, edits and examples, and the whole budget again."
      submitLabel="Clone"
      onSubmit={clone}
      onClose={onClose}
    >
      <Field label="Name" name="name" defaultValue={`${name}-clone`} required />
      <Checkbox name="with_tests" label="Go on from the trials and tests so far" />
      <Checkbox name="start" label="Start at once, and do not wait for more edits" />
    </FormDialog>
  );
}
