import { api, body } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useSize } from "../../chart/useSize";
import { Empty, Loaded } from "../../components/Panel";
import { useViewState } from "../../location/useLocation";
import type { Pair } from "../groups/pairs";
import { idsOf, useGroups, usePair } from "../groups/useGroups";
import { useScopedQuery, within } from "../scope";
import { View } from "../View";
import { Files } from "./Files";
import { Source } from "./Source";
import "./code.css";

/** In rem: from this width on, the list of files stays beside the source. */
const ROOM_FOR_BOTH = 62;

const key = (
  <span className="code-key">
    {Object.entries({ a: "only A", b: "only B", both: "both", none: "uncovered" }).map(([owner, meaning]) => (
      <span key={owner}>
        <i className={`pip ${owner}`} /> {meaning}
      </span>
    ))}
  </span>
);

export function CodeView() {
  const pair = usePair();
  const hasSets = pair && pair.a.figures.acc !== null && pair.b.figures.acc !== null;
  return (
    <View name="code" note={hasSets && key}>
      <Loaded query={useGroups()}>
        {() =>
          pair && hasSets ? (
            <Ranked pair={pair} />
          ) : (
            <Empty title="The code needs each trial's branches">
              These trials were imported without them. Import them with <code>--coverage</code>,{" "}
              <code>--branches</code> and <code>--source</code> to see who covers what.
            </Empty>
          )
        }
      </Loaded>
    </View>
  );
}

function Ranked({ pair }: { pair: Pair }) {
  const files = useScopedQuery({
    key: ["files", idsOf(pair)],
    topics: ["analysis"],
    keepPrevious: true,
    fetch: (scope, signal) =>
      body(api.GET("/api/v1/campaigns/{name}/code/files", within(scope, idsOf(pair), signal))),
  });
  return (
    <Loaded query={files}>
      {(ranked) => <Browser files={ranked} pair={pair} stale={files.isPrevious} />}
    </Loaded>
  );
}

function Browser({ files, pair, stale }: { files: Schemas["FileDifference"][]; pair: Pair; stale: boolean }) {
  const [frame, { width, rem }] = useSize();
  const [chosen] = useViewState("file");
  if (files.length === 0) {
    return (
      <Empty title="The import does not say where its branches are">
        Import it with <code>--branches</code> and <code>--source</code> to see them in the code.
      </Empty>
    );
  }
  const wide = width > ROOM_FOR_BOTH * rem;
  const file = (files.find(({ file }) => file === chosen) ?? (wide ? files[0] : undefined))?.file;
  return (
    <div className="code-browser" ref={frame} aria-busy={stale}>
      {(wide || !file) && <Files files={files} current={file} pair={pair} />}
      {file && rem > 0 && <File key={`${file} ${rem}`} file={file} pair={pair} rem={rem} alone={!wide} />}
    </div>
  );
}

function File({ file, pair, ...layout }: { file: string; pair: Pair; rem: number; alone: boolean }) {
  const question = { ...idsOf(pair), file };
  const code = useScopedQuery({
    key: ["file", question],
    topics: ["analysis"],
    keepPrevious: true,
    fetch: (scope, signal) =>
      body(api.GET("/api/v1/campaigns/{name}/code/file", within(scope, question, signal))),
  });
  return <Loaded query={code}>{(code) => <Source code={code} {...layout} />}</Loaded>;
}
