import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { named, useDraft } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { useEdit, ValueActions } from "../edit/EditActions";
import { formatCount, formatPercent, sameValue } from "../format/format";
import { useCampaignName } from "../location/useLocation";
import { failedColour } from "../theme/colours";
import { failureName } from "../trial/outcomeNames";
import { TrialLink } from "../trial/TrialLink";

export function Failures({ campaign }: { campaign: string }) {
  const failures = useLiveQuery({
    campaign,
    key: ["failures"],
    topics: ["analysis"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/failures", named(campaign, signal))),
  });
  return (
    <Panel title="Failures" note="By cause, with an example" className="monitor-failures" flush>
      <Loaded query={failures}>
        {({ overall, causes, patterns }) =>
          overall.failed === 0 ? (
            <Empty title="No trial has failed" />
          ) : (
            <>
              <ul className="trial-lines causes">
                {causes.map(({ kind, trials, example_trial }) => (
                  <li key={example_trial}>
                    <span className="truncate">{failureName(kind)}</span>
                    <Meter share={trials / overall.failed} colour={failedColour} />
                    <span className="number">{formatCount(trials)}</span>
                    <TrialLink id={example_trial} />
                  </li>
                ))}
              </ul>
              {patterns.length > 0 && <h3 className="subheading">What goes with failing</h3>}
              <ul className="entries">
                {patterns.map((pattern) => (
                  <Pattern key={pattern.label} pattern={pattern} />
                ))}
              </ul>
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Pattern({
  pattern: { label, matching, others, combination },
}: {
  pattern: Schemas["FailurePattern"];
}) {
  return (
    <li className="row">
      <div className="grow">
        <code>{label}</code>
        <div className="muted small">
          {formatCount(matching.failed)} of {formatCount(matching.trials)} failed (
          {formatPercent(matching.rate)}), against {formatPercent(others.rate)} of the rest
        </div>
      </div>
      <Remedy combination={combination} />
    </li>
  );
}

function Remedy({ combination }: { combination: Schemas["Combination"] }) {
  const edit = useEdit();
  const forbidden = useDraft(useCampaignName()).data?.space.forbidden.some((rule) =>
    sameValue(rule, combination),
  );
  const [first, second] = Object.entries(combination);
  if (first && !second && "is" in first[1]) return <ValueActions parameter={first[0]} value={first[1].is} />;
  return (
    <Control
      className="button small"
      action={() => edit({ action: forbidden ? "allow" : "forbid", combination })}
    >
      {forbidden ? "Allow" : "Forbid"}
    </Control>
  );
}
