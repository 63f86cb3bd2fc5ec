import { MessageSquareText, Undo2 } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { useDraft } from "../api/queries";
import type { Schemas } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { Field } from "../components/fields";
import { TheirChanges, useSharedFields } from "../components/sharedFields";
import { type Batch, batchesOf } from "../edit/batches";
import { giveReason, undoBatch } from "../edit/draft";

export function DraftEdits({ campaign, edits }: { campaign: string; edits: Schemas["StoredEdit"][] }) {
  const [explaining, setExplaining] = useState<Batch>();
  return (
    <>
      <ol className="draft-edits">
        {batchesOf(edits).map((batch) => (
          <li key={batch.id} className="row">
            <div className="grow">
              <code>{batch.text}</code>
              <div className="muted small truncate" title={batch.reason}>
                {batch.reason}
              </div>
            </div>
            <span className="edit-actions">
              <Control
                label={`Give a reason for ${batch.text}`}
                className="small"
                onClick={() => setExplaining(batch)}
              >
                <MessageSquareText />
              </Control>
              <Control
                label={`Undo ${batch.text}`}
                className="small"
                action={() => undoBatch(campaign, batch)}
              >
                <Undo2 />
              </Control>
            </span>
          </li>
        ))}
      </ol>
      {explaining && (
        <ReasonDialog campaign={campaign} batch={explaining} onClose={() => setExplaining(undefined)} />
      )}
    </>
  );
}

function ReasonDialog({ campaign, batch, onClose }: { campaign: string; batch: Batch; onClose: () => void }) {
  const current = useDraft(campaign).data?.edits.find(({ id }) => id === batch.id) ?? batch;
  const { bind, edited, theirs, text } = useSharedFields({ reason: current.reason ?? "" });
  return (
    <FormDialog
      title="Why this edit?"
      description={<code>{batch.text}</code>}
      submitLabel="Keep"
      onSubmit={async () =>
        edited.length > 0
          ? giveReason(campaign, batch, text("reason") || undefined)
          : { title: "Nothing was changed" }
      }
      onClose={onClose}
    >
      <Field {...bind("reason")} label="Reason" help="Kept in the history." />
      <TheirChanges changes={theirs} labels={{ reason: "Reason" }} />
    </FormDialog>
  );
}
