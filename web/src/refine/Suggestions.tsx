import { ListPlus, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { addEdits } from "../edit/draft";
import { formatPercent } from "../format/format";
import { failedColour } from "../theme/colours";
import { TrialLink } from "../trial/TrialLink";
import { AddAllDialog } from "./AddAllDialog";
import { suggestionInWords } from "./words";

type Suggestion = Schemas["Suggestion"];

const evidenceBadges: Record<Suggestion["evidence"]["kind"], ReactNode> = {
  fails: <span className="badge danger">Fails often</span>,
  observed: <span className="badge danger">Seen in KLEE's log</span>,
  beats_default: <span className="badge good">Beats the default</span>,
  no_effect: <span className="badge">No effect</span>,
};

export function Suggestions({ campaign }: { campaign: string }) {
  const [addingAll, setAddingAll] = useState(false);
  const set = useLiveQuery({
    campaign,
    key: ["suggestions"],
    topics: ["analysis", "draft"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/suggestions/set", named(campaign, signal))),
  });
  const addAll = (set.data?.suggestions.length ?? 0) > 0 && (
    <Control className="button small" onClick={() => setAddingAll(true)}>
      <ListPlus /> Add all…
    </Control>
  );
  return (
    <Panel
      title="Suggestions"
      note="From all trials so far"
      className="refine-suggestions"
      actions={addAll}
      flush
    >
      {addingAll && set.data && (
        <AddAllDialog campaign={campaign} latest={set.data} onClose={() => setAddingAll(false)} />
      )}
      <Loaded query={set}>
        {({ suggestions: all, inconclusive }) => (
          <>
            {all.length === 0 && !inconclusive && (
              <Empty title="Nothing to suggest">
                A suggestion needs evidence beyond chance, and more trials may bring it. You can edit the
                space yourself at any time.
              </Empty>
            )}
            <ul className="entries">
              {all.map((suggestion) => (
                <Entry
                  key={suggestionInWords(suggestion).join(" ")}
                  campaign={campaign}
                  suggestion={suggestion}
                />
              ))}
              {inconclusive && <li className="stack">{inconclusive}</li>}
            </ul>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Entry({ campaign, suggestion }: { campaign: string; suggestion: Suggestion }) {
  const { edits, reason, price, evidence } = suggestion;
  const [verb, subject] = suggestionInWords(suggestion);
  return (
    <li className="stack">
      <div className="row">
        <h3 className="grow">
          {verb} <code>{subject}</code>
        </h3>
        <Control
          className="button small"
          aria-label={`Add to draft: ${verb} ${subject}`}
          action={() => addEdits(campaign, edits, reason)}
        >
          <Plus /> Add to draft
        </Control>
      </div>
      <p>
        {evidenceBadges[evidence.kind]} {reason}
        {evidence.kind === "observed" && (
          <>
            {" "}
            The latest is trial <TrialLink id={evidence.example_trial} />.
          </>
        )}
      </p>
      {evidence.kind === "fails" && (
        <div className="failure-rates small muted">
          <FailureRate label="With it" rate={evidence.matching.rate} />
          <FailureRate label="Without" rate={evidence.others.rate} />
        </div>
      )}
      <p className="muted small">Price: {price.summary}</p>
    </li>
  );
}

function FailureRate({ label, rate }: { label: string; rate: number }) {
  return (
    <>
      {label}
      <Meter share={rate} colour={failedColour} />
      <span className="number">{formatPercent(rate)} fail</span>
    </>
  );
}
