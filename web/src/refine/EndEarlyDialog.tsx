import { useState } from "react";
import { useDraft } from "../api/queries";
import type { Campaign } from "../api/types";
import { Checkbox, FormDialog } from "../components/FormDialog";
import { batchesOf } from "../edit/batches";
import { plural } from "../format/format";
import { startNextIteration } from "../steer/commands";

interface Props {
  campaign: Campaign;
  /** That of the draft which the user saw when they asked. */
  revision: number;
  onClose: () => void;
}

/** If the draft changes meanwhile, it shows the new one, and goes on once the user has agreed to that. */
export function EndEarlyDialog({ campaign: { name, plan, iterations }, revision, onClose }: Props) {
  const [seen] = useState(revision);
  const draft = useDraft(name).data;
  const current = iterations.at(-1);
  return (
    <FormDialog
      title={`End iteration ${current?.number} early?`}
      description={`It has ${current?.trials} of its ${plural(plan?.budget.trials_per_iteration ?? 0, "trial")}. The next starts once the running ones have finished.`}
      submitLabel="Start next iteration"
      onSubmit={(fields) =>
        startNextIteration(name, { revision: draft?.revision ?? seen, now: fields.has("now") })
      }
      onClose={onClose}
    >
      <Checkbox name="now" label="Discard the running trials and start at once" />
      {draft && draft.revision !== seen && (
        <div key={draft.revision} className="form-notice stack" role="status">
          <strong>Someone else has changed the draft since you saw it.</strong>
          {draft.edits.length === 0 && `It is now empty, and for iteration ${draft.iteration}.`}
          {batchesOf(draft.edits).map(({ id, text }) => (
            <code key={id}>{text}</code>
          ))}
          <label className="row">
            <input type="checkbox" required /> Start with this draft
          </label>
        </div>
      )}
    </FormDialog>
  );
}
