// How much of the workers' time goes to mutating tests, and what that has brought.

import { Control } from "../actions/Control";
import { useCampaign } from "../api/queries";
import type { Schemas } from "../api/types";
import { typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { useEdit } from "../edit/EditActions";
import { EditDialog } from "../edit/EditDialog";
import { formatCount, formatDuration, formatPercent } from "../format/format";

type Share = Schemas["MutationShare"];

interface Props {
  campaign: string;
  /** As the draft leaves it. */
  share: Share;
  chooseShare: () => void;
}

export function Mutation({ campaign, share, chooseShare }: Props) {
  const edit = useEdit();
  const status = useCampaign(campaign).data;
  if (!status?.plan) return null;
  const { runs, seconds, executions, slowness, advice } = status.mutation;
  return (
    <li className="stack" aria-label="Mutation">
      <div className="row">
        <h3>Mutation</h3>
        <span className="grow">
          <span className={share === "off" ? "badge" : "badge accent"}>
            {typeof share === "number" ? `${formatPercent(share)} of the time` : String(share)}
          </span>
        </span>
        <Control
          className="button small"
          action={() => edit({ action: "mutation", share: share === "off" ? "auto" : "off" })}
        >
          {share === "off" ? "Turn on" : "Turn off"}
        </Control>
        <Control className="button small" onClick={chooseShare}>
          Share…
        </Control>
      </div>
      {advice && <p className="small">{advice}</p>}
      {runs > 0 && (
        <p className="muted small">
          {formatCount(status.acc_by_origin?.mutation ?? 0)} branches in {formatDuration(seconds)}, at{" "}
          {formatCount(Math.round(executions / seconds))} executions a second
          {slowness && `. It is slow, since ${slowness}`}
        </p>
      )}
    </li>
  );
}

export function MutationDialog({ share, onClose }: { share: Share; onClose: () => void }) {
  return (
    <EditDialog
      title="Mutate tests beside KLEE"
      description="Acc then includes mutation's branches, under their own origin."
      edits={(fields) => [{ action: "mutation", share: typed(fields, "share") ?? "" }]}
      onClose={onClose}
    >
      <Field
        name="share"
        label="Share of the workers' time"
        help="auto, off, or a number up to 1"
        defaultValue={String(share)}
        required
      />
    </EditDialog>
  );
}
