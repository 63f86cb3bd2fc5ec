// Whether lines can be reached: one search's verdicts, one of them in full, and all searches.

import { useState } from "react";
import { Control } from "../actions/Control";
import { asSentence } from "../api/errors";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Prose } from "../components/Prose";
import { changeView, useViewState } from "../location/useLocation";
import { AnswerDetails } from "./AnswerDetails";
import { AnswerTable } from "./AnswerTable";
import { saveSarif, stopSearch } from "./commands";
import { SearchDialog } from "./SearchDialog";
import { progressOf, SearchList } from "./SearchList";
import { useSearch, useSearches } from "./useSearches";
import "./reach.css";

export function ReachPage({ campaign }: { campaign: string }) {
  const [asking, setAsking] = useState(false);
  const [wanted] = useViewState("search");
  const [position, choose] = useViewState("answer");
  const searches = useSearches(campaign);
  const number = wanted === null ? searches.data?.at(-1)?.number : Number(wanted);
  const search = useSearch(campaign, number);
  const report = search.data;
  const answer = report?.answers[Number(position)];
  const actions = (
    <>
      {report?.has_sarif && (
        <Control className="button small" onlyReads action={() => saveSarif(campaign, report.number)}>
          Save SARIF
        </Control>
      )}
      {report && !report.end && (
        <Control className="button small" action={() => stopSearch(campaign, report.number)}>
          Stop the search
        </Control>
      )}
      <Control className="button small primary" onClick={() => setAsking(true)}>
        Reach lines…
      </Control>
    </>
  );
  const note =
    report && `Search ${report.number}${report.from ? ` from ${report.from}` : ""}, ${progressOf(report)}`;
  return (
    <div className="reach">
      <Panel title="Verdicts" note={note} actions={actions} className="reach-answers" flush>
        {number === undefined ? (
          <Loaded query={searches}>
            {() => (
              <Empty title="No search yet">
                Name some lines or bring an analyser's warnings, and get a test or a verdict for each.
              </Empty>
            )}
          </Loaded>
        ) : (
          <Loaded query={search} fixedLayout>
            {({ answers, end }) => (
              <>
                {end?.kind === "failed" && (
                  <p className="form-error" role="alert">
                    <Prose text={asSentence(end.reason)} />
                  </p>
                )}
                <AnswerTable
                  answers={answers}
                  chosen={Number(position)}
                  onChoose={(chosen) => choose(String(chosen))}
                />
              </>
            )}
          </Loaded>
        )}
      </Panel>
      <Panel title="Chosen line" note={answer?.place}>
        {answer && <AnswerDetails answer={answer} />}
      </Panel>
      <Panel title="Searches" flush>
        <SearchList
          searches={searches.data ?? []}
          chosen={number}
          onChoose={(chosen) => changeView({ search: String(chosen), answer: null })}
        />
      </Panel>
      {asking && <SearchDialog campaign={campaign} onClose={() => setAsking(false)} />}
    </div>
  );
}
