// From a line to the trials that cover it, and to a test that reaches it.

import { X } from "lucide-react";
import { api, body } from "../../api/client";
import type { Schemas } from "../../api/types";
import { IconButton } from "../../components/Hint";
import { formatPercent, originNames, plural } from "../../format/format";
import { changeView } from "../../location/useLocation";
import { TestButton } from "../../trial/TestButton";
import { TrialLink } from "../../trial/TrialLink";
import { useScopedQuery, within } from "../scope";
import { select, selectTrials } from "../selection";
import { fileName } from "./place";

export function LineDetails({ code, hits }: { code: Schemas["CodeFile"]; hits: Schemas["LineHits"] }) {
  const at = { file: code.file, line: hits.line };
  const { data, error } = useScopedQuery({
    key: ["line", at],
    topics: ["analysis"],
    fetch: (scope, signal) => body(api.GET("/api/v1/campaigns/{name}/code/line", within(scope, at, signal))),
  });
  const place = `${fileName(at.file)}:${at.line}`;
  return (
    <section className="line-details small" aria-label={`Line ${place}`}>
      <div className="row">
        <b>{place}</b>
        <span className="truncate muted grow">{error?.message ?? data?.branches[0]?.function}</span>
        {data?.trials.length === 0 && <span className="muted">No trial reached it</span>}
        {!!data?.trials.length && (
          <button type="button" className="link" onClick={() => selectTrials(data.trials)}>
            Select the {plural(data.trials.length, "trial")} that reached it
          </button>
        )}
        <IconButton label="Close the line" className="small" onClick={() => changeView({ line: null })}>
          <X />
        </IconButton>
      </div>
      <ol className="scroll">
        {hits.branches.map((branch, position) => {
          const test = data?.branches.find((known) => known.branch === branch.id)?.test;
          return (
            <li key={branch.id} className="row">
              <i className={`pip ${branch.owner}`} />
              <button
                type="button"
                className="link"
                title="Select the trials that took it"
                onClick={() => select({ kind: "branch", branch: branch.id })}
              >
                Branch {position}
              </button>
              <span className="number">A {formatPercent(branch.hits_a / code.size_a)}</span>
              <span className="number">B {formatPercent(branch.hits_b / code.size_b)}</span>
              {test && (
                <span className="row line-test">
                  <TestButton id={test.id} /> of{" "}
                  {test.trial === null ? originNames[test.origin] : <TrialLink id={test.trial} />}
                </span>
              )}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
