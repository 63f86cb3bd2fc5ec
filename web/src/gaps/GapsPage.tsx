// Where coverage is stuck: the list, one gap in full, and what the actions have gained.

import { useState } from "react";
import { asSentence } from "../api/errors";
import type { Schemas } from "../api/types";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Prose } from "../components/Prose";
import { formatCount, plural } from "../format/format";
import { useViewState } from "../location/useLocation";
import { GapDetails } from "./GapDetails";
import { GapResults } from "./GapResults";
import { GapTable } from "./GapTable";
import { useGap, useGaps } from "./useGaps";
import "./gaps.css";

const pageSize = 50;

const summary = ({ total, attributed, uncovered }: Schemas["GapList"]) =>
  `${plural(total, "gap")}, with ${formatCount(attributed)} of the ${formatCount(uncovered)} uncovered branches`;

export function GapsPage({ campaign }: { campaign: string }) {
  const [top, setTop] = useState(pageSize);
  const [chosen, choose] = useViewState("gap");
  const list = useGaps(campaign, top);
  const listed = list.data ? [...list.data.gaps, ...list.data.shared] : [];
  const wanted = listed.find(({ id }) => chosen === null || id === Number(chosen));
  const unlisted = useGap(campaign, list.data && chosen !== null && !wanted ? Number(chosen) : null);
  const shown = wanted ?? unlisted.data;
  return (
    <div className="gaps">
      <Panel title="Gaps" note={list.data && summary(list.data)} className="gaps-list" flush>
        <Loaded query={list}>
          {({ gaps, shared, total, uncovered, notice }) =>
            total === 0 ? (
              <Empty title="No gaps">
                {uncovered === 0 ? "Every branch is covered." : "No test arrives at an uncovered branch yet."}
              </Empty>
            ) : (
              <>
                {notice && (
                  <p className="gaps-note muted small">
                    <Prose text={asSentence(notice)} />
                  </p>
                )}
                <GapTable
                  gaps={gaps}
                  shared={shared}
                  chosen={shown?.id}
                  onChoose={(id) => choose(String(id))}
                />
                {gaps.length < total && (
                  <p className="gaps-note">
                    <button type="button" className="button small" onClick={() => setTop(top * 2)}>
                      Show more
                    </button>
                  </p>
                )}
              </>
            )
          }
        </Loaded>
      </Panel>
      <Panel title="Chosen gap" note={shown && `${shown.place} in ${shown.function}`}>
        {shown ? (
          <GapDetails key={shown.id} campaign={campaign} gap={shown} />
        ) : (
          unlisted.error && <Empty title="This gap has closed">Choose another from the list.</Empty>
        )}
      </Panel>
      <Panel title="Actions taken" note="What has been covered behind each gap since" flush>
        {list.data && <GapResults results={list.data.results} />}
      </Panel>
    </div>
  );
}
