import { api, body } from "../api/client";
import { named, useDraft } from "../api/queries";
import type { Campaign } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Term } from "../components/Term";
import { Diff } from "./Diff";
import { DraftEdits } from "./DraftEdits";
import { PriceSteps } from "./PriceSteps";
import { StartNext } from "./StartNext";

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
                  <DraftEdits campaign={campaign.name} edits={edits} />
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
        {({ price, chance, steps }) => (
          <>
            <p className="draft-price">
              {price.summary} {chance?.summary}
            </p>
            {steps.length > 1 && <PriceSteps steps={steps} price={price} />}
          </>
        )}
      </Loaded>
    </>
  );
}
