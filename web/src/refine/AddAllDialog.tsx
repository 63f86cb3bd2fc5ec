import { useState } from "react";
import type { Schemas } from "../api/types";
import { FormDialog, typed } from "../components/FormDialog";
import { addSuggestions } from "../edit/draft";
import { ReasonField } from "../edit/EditDialog";
import { plural } from "../format/format";
import { PriceSteps } from "./PriceSteps";

interface Props {
  campaign: string;
  latest: Schemas["SuggestionSet"];
  onClose: () => void;
}

export function AddAllDialog({ campaign, latest, onClose }: Props) {
  // New trials leave the list on screen as it is. A change of the draft cannot.
  const [set, show] = useState(latest);
  if (set.revision !== latest.revision) show(latest);
  const count = set.suggestions.length;
  return (
    <FormDialog
      title={`Add ${plural(count, "suggestion")} to the draft`}
      description={`Price of the set: ${set.price.summary}`}
      submitLabel="Add all"
      onSubmit={async (fields) =>
        count > 0
          ? addSuggestions(campaign, set, typed(fields, "reason"))
          : { title: "Nothing is left to add" }
      }
      onClose={onClose}
    >
      {set.suggestions.some(({ action }) => action === "exclude") && (
        <p className="muted small">
          Holding several parameters rules out most past trials, whether or not they matter. Their own prices,
          in the list, say more.
        </p>
      )}
      <ReasonField />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="set-steps" tabIndex={0}>
        <PriceSteps steps={set.steps} price={set.price} />
      </div>
    </FormDialog>
  );
}
