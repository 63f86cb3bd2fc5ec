import { ArrowLeftRight } from "lucide-react";
import { Control } from "../../actions/Control";
import { api, body } from "../../api/client";
import type { Schemas } from "../../api/types";
import { SaveChart } from "../../chart/SaveChart";
import { useSize } from "../../chart/useSize";
import { IconButton } from "../../components/Hint";
import { Empty, Loaded } from "../../components/Panel";
import { Segmented } from "../../components/Segmented";
import { Term } from "../../components/Term";
import { formatCount, plural } from "../../format/format";
import { changeView, useViewChoice } from "../../location/useLocation";
import { Choose } from "../Choose";
import { mergeGroups } from "../groups/changes";
import { ownFirst, type Pair } from "../groups/pairs";
import { SideMark } from "../groups/SideMark";
import { idsOf, useGroups, usePair } from "../groups/useGroups";
import { scopeInWords, useScope, useScopedQuery, within } from "../scope";
import { View } from "../View";
import { Branches, BranchesFigure } from "./Branches";
import { Differences } from "./Differences";
import { DifferencesFigure } from "./DifferencesFigure";
import { type Comparison, mergeVerdict } from "./wording";
import "./comparison.css";

/** In rem: from this height on, parameters and branches both fit. */
const ROOM_FOR_BOTH = 24;

export function ComparisonView() {
  const groups = useGroups();
  const pair = usePair();
  const ids = idsOf(pair);
  const comparison = useScopedQuery({
    key: ["comparison", ids],
    topics: ["analysis"],
    enabled: pair !== undefined,
    keepPrevious: true,
    fetch: (scope, signal) =>
      body(api.GET("/api/v1/campaigns/{name}/comparison", within(scope, ids, signal))),
  });
  const choices = ownFirst(groups.data ?? []).map(({ id, name }) => [id, name] as const);
  const choose = (side: "a" | "b") => (
    <>
      <SideMark side={side} />
      <Choose
        label={`Group ${side.toUpperCase()}`}
        value={ids[side]}
        choices={choices}
        onChange={(id) => changeView({ ...ids, [side]: id }, "push")}
      />
    </>
  );
  const swap = (
    <IconButton label="Swap A and B" className="small" onClick={() => changeView({ a: ids.b, b: ids.a })}>
      <ArrowLeftRight />
    </IconButton>
  );
  return (
    <View
      name="comparison"
      actions={
        pair && (
          <>
            {choose("a")}
            {swap}
            {choose("b")}
          </>
        )
      }
    >
      {pair ? (
        <Loaded query={comparison}>
          {(compared) => <Compared comparison={compared} pair={pair} stale={comparison.isPrevious} />}
        </Loaded>
      ) : (
        <Loaded query={groups}>{() => null}</Loaded>
      )}
    </View>
  );
}

function Compared({ comparison, pair, stale }: { comparison: Comparison; pair: Pair; stale: boolean }) {
  const { a, b } = comparison;
  if (a.size === 0 || b.size === 0) {
    return (
      <Empty title={`${pair[a.size === 0 ? "a" : "b"].name} has no trials here`}>Choose another group.</Empty>
    );
  }
  return (
    <div className="compared" aria-busy={stale}>
      <table className="table dense pair-figures" aria-label="The two groups' figures">
        <thead>
          <tr>
            <th>Group</th>
            {["Trials", "Failed", "Min", "Mean", "Max"].map((title) => (
              <th key={title} className="number">
                {title}
              </th>
            ))}
            <th className="number">
              <Term name="Acc" />
            </th>
          </tr>
        </thead>
        <tbody>
          <Figures side="a" name={pair.a.name} figures={a} />
          <Figures side="b" name={pair.b.name} figures={b} />
          <Figures name="Merged" figures={comparison.merged} />
        </tbody>
      </table>
      <Verdict comparison={comparison} pair={pair} />
      <Evidence comparison={comparison} pair={pair} />
    </div>
  );
}

function Figures({
  side,
  name,
  figures,
}: {
  side?: "a" | "b";
  name: string;
  figures: Schemas["GroupFigures"];
}) {
  return (
    <tr>
      <th scope="row">
        <span className="row">
          {side && <SideMark side={side} />}
          <span className="truncate">{name}</span>
        </span>
      </th>
      {(["size", "n_failed", "min", "mean", "max", "acc"] as const).map((figure) => (
        <td key={figure} className="number">
          {formatCount(figures[figure])}
        </td>
      ))}
    </tr>
  );
}

function Verdict({ comparison, pair }: { comparison: Comparison; pair: Pair }) {
  const scope = useScope();
  return (
    <p className="row verdict">
      <span className="grow">{mergeVerdict(comparison)}</span>
      {comparison.merged.size > Math.max(comparison.a.size, comparison.b.size) && (
        <Control className="link small" action={() => mergeGroups(scope, [pair.a.id, pair.b.id], "")}>
          Merge
        </Control>
      )}
    </p>
  );
}

function Evidence({ comparison, pair }: { comparison: Comparison; pair: Pair }) {
  const scope = useScope();
  const [frame, { height, rem }] = useSize();
  const [tab, setTab] = useViewChoice("compare", ["parameters", "branches"]);
  const { a, b, branches, parameters } = comparison;
  const differing = parameters.filter(({ test }) => test?.significant).length;
  const titles = {
    parameters: differing
      ? `${plural(differing, "parameter differs", "parameters differ")}`
      : "No parameter differs",
    branches: "Branches",
  };
  const subject = scopeInWords(scope);
  const charts = {
    parameters: () => (
      <DifferencesFigure title={`${subject}: parameters of two groups`} {...{ comparison, pair }} />
    ),
    branches: () =>
      branches && (
        <BranchesFigure title={`${subject}: branches of two groups`} {...{ comparison, pair, branches }} />
      ),
  };
  const both = height > ROOM_FOR_BOTH * rem;
  const parts = both ? (["parameters", "branches"] as const) : [tab];
  return (
    <div className="evidence" ref={frame}>
      {rem > 0 &&
        parts.map((part) => (
          <div key={both ? part : "one"} className="evidence-part">
            <div className="row evidence-head">
              {both ? (
                <h3>{titles[part]}</h3>
              ) : (
                <Segmented label="Compare by" value={tab} choices={titles} onChange={setTab} />
              )}
              <SaveChart fileName={`${scope.campaign}-${part}`} chart={charts[part]} />
            </div>
            {part === "parameters" ? (
              <Differences comparison={comparison} />
            ) : branches ? (
              <Branches branches={branches} sizeA={a.size} sizeB={b.size} />
            ) : (
              <Empty title="These trials were imported without their branches" />
            )}
          </div>
        ))}
    </div>
  );
}
