import { Undo2 } from "lucide-react";
import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { named, useDraft } from "../api/queries";
import type { Campaign, Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Term } from "../components/Term";
import { undoEdit } from "../edit/draft";
import { StartNext } from "./StartNext";
import { markDifferences } from "./words";

export function Draft({ campaign }: { campaign: Campaign }) {
  const draft = useDraft(campaign.name);
  return (
    <Panel
      title={<Term name="draft">Draft</Term>}
      note={draft.data && `For iteration ${draft.data.iteration}`}
      className="refine-draft"
      flush
    >
      <Loaded query={draft}>
        {({ edits, diff, revision }) => (
          <>
            <div className="draft-content">
              {edits.length === 0 ? (
                <Empty title="No edits yet">
                  Add a suggestion, or use the buttons beside any parameter or value.
                </Empty>
              ) : (
                <>
                  <Edits campaign={campaign.name} edits={edits} />
                  <Diff changes={diff} />
                  <Price campaign={campaign.name} />
                </>
              )}
            </div>
            <StartNext campaign={campaign} revision={revision} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Edits({ campaign, edits }: { campaign: string; edits: Schemas["StoredEdit"][] }) {
  return (
    <ol className="draft-edits">
      {edits.map(({ id, text, reason }) => (
        <li key={id} className="row">
          <code className="grow" title={reason ?? undefined}>
            {text}
          </code>
          <Control label={`Undo ${text}`} className="small" action={() => undoEdit(campaign, id)}>
            <Undo2 />
          </Control>
        </li>
      ))}
    </ol>
  );
}

function Diff({ changes }: { changes: Schemas["SpaceChange"][] }) {
  return (
    <>
      <h3 className="subheading">What changes</h3>
      <ul className="diff">
        {changes.length === 0 && <li className="muted">Nothing: the edits cancel out.</li>}
        {changes.map(({ subject, before, after }) => (
          <li key={`${subject} ${before} ${after}`}>
            <strong>{subject}</strong>
            {before && (
              <del>
                <DiffLine line={before} other={after} />
              </del>
            )}
            {after && (
              <ins>
                <DiffLine line={after} other={before} />
              </ins>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

function DiffLine({ line, other }: { line: string; other: string | null | undefined }) {
  return markDifferences(line, other ?? line).map(({ text, index, differs }) =>
    differs ? <mark key={index}>{text}</mark> : text,
  );
}

function Price({ campaign }: { campaign: string }) {
  const preview = useLiveQuery({
    campaign,
    key: ["draft preview"],
    topics: ["analysis", "draft"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/draft/preview", named(campaign, signal))),
  });
  return (
    <>
      <h3 className="subheading">What it would have cost so far</h3>
      <Loaded query={preview}>
        {({ price, parts }) => (
          <div className="stack draft-price">
            <p>{price.summary}</p>
            {parts.length > 1 &&
              parts.map((part) => (
                <p key={part.subject} className="muted small">
                  <code>{part.subject}</code>: {part.price.summary}
                </p>
              ))}
          </div>
        )}
      </Loaded>
    </>
  );
}
