import { useState } from "react";
import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { Checkbox, FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { batchesOf } from "../edit/batches";
import { startExperiment } from "./commands";

/** The latest are those that anyone would want to test. */
const examplesOffered = 8;

interface Props {
  campaign: string;
  draft: Schemas["DraftView"];
  onClose: () => void;
}

/** It tests the draft as it was when the dialog opened, or is refused. */
export function ExperimentDialog({ campaign, draft, onClose }: Props) {
  const [{ edits, revision }] = useState(draft);
  const examples = useLiveQuery({
    campaign,
    key: ["examples"],
    topics: ["analysis"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/examples", named(campaign, signal))),
  }).data?.slice(-examplesOffered);
  const start = (fields: FormData) =>
    startExperiment(campaign, {
      // The daemon reads the unit.
      time: typed(fields, "time") as unknown as number,
      repeats: Number(typed(fields, "repeats")),
      workers: Number(typed(fields, "workers")),
      fresh: fields.has("fresh"),
      examples: fields.getAll("example").map(Number),
      revision,
    });
  return (
    <FormDialog
      title="Test beside a control"
      description="Clones of the campaign run with and without these changes, on equal time and workers. The campaign stays as it is."
      submitLabel="Start"
      onSubmit={start}
      onClose={onClose}
    >
      <div className="stack">
        {edits.length === 0 && <span className="muted">The draft is empty.</span>}
        {batchesOf(edits).map(({ id, text }) => (
          <code key={id}>{text}</code>
        ))}
        {examples?.map(({ id, name }) => (
          <label key={id} className="row">
            <input type="checkbox" name="example" value={id} /> Test the example
            <code className="truncate">{name}</code>
          </label>
        ))}
      </div>
      <Field label="Time of each run" name="time" defaultValue="10m" required />
      <Field
        label="Runs of each side"
        help="A verdict takes three. More narrow the uncertainty."
        name="repeats"
        type="number"
        min={1}
        max={20}
        defaultValue={3}
        required
      />
      <Field label="Workers of each run" name="workers" type="number" min={1} defaultValue={1} required />
      <Checkbox name="fresh" label="Start from nothing, and not from the tests so far" />
    </FormDialog>
  );
}
