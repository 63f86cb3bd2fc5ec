import { FlaskConical, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { named, useDraft } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { FormDialog } from "../components/FormDialog";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { formatCount, formatDuration, formatSigned } from "../format/format";
import { href } from "../location/route";
import { deleteExperiment } from "./commands";
import { ExperimentDialog } from "./ExperimentDialog";
import "./experiments.css";

type Report = Schemas["ExperimentReport"];

const verdicts: Record<Report["verdict"], [words: string, tone: string]> = {
  running: ["Running", "accent"],
  interrupted: ["Interrupted", "warning"],
  spoiled: ["Spoiled", "warning"],
  too_short: ["Too short", ""],
  too_few_repeats: ["Too few repeats", ""],
  unclear: ["Unclear", ""],
  better: ["Better", "good"],
  worse: ["Worse", "danger"],
};

export function Experiments({ campaign }: { campaign: string }) {
  const [starting, setStarting] = useState(false);
  const draft = useDraft(campaign).data;
  const reports = useLiveQuery({
    // Their runs are other campaigns.
    campaign: null,
    key: ["experiments", campaign],
    topics: ["analysis", "status"],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/experiments", named(campaign, signal))),
  });
  const start = (
    <Control className="button small" onClick={() => setStarting(true)}>
      <FlaskConical /> Test the draft…
    </Control>
  );
  return (
    <Panel title="Experiments" className="refine-experiments" actions={start} flush>
      {starting && draft && (
        <ExperimentDialog campaign={campaign} draft={draft} onClose={() => setStarting(false)} />
      )}
      <Loaded query={reports}>
        {(all) =>
          all.length === 0 ? (
            <Empty title="Did it help?">Run the draft, or an example, beside an unedited control.</Empty>
          ) : (
            <ul className="entries">
              {all.toReversed().map((report) => (
                <Entry key={report.number} report={report} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}

function Entry({ report }: { report: Report }) {
  const { campaign, number, edits, examples, verdict, summary, at, time, fresh } = report;
  const [deleting, setDeleting] = useState(false);
  const [words, tone] = verdicts[verdict];
  return (
    <li className="stack">
      <div className="row">
        <h3>Experiment {number}</h3>
        <span className={`badge ${tone}`}>{words}</span>
        <span className="grow muted small truncate">
          {formatDuration(time)} each, {fresh ? "fresh" : "from the tests"}
        </span>
        <Control
          className="button small"
          aria-label={`Delete experiment ${number}`}
          onClick={() => setDeleting(true)}
        >
          <Trash2 />
        </Control>
      </div>
      <code>{[...edits, ...examples.map((name) => `example ${name}`)].join("; ")}</code>
      {verdict === "running" && <Meter share={at / time} colour="var(--accent)" />}
      <p>{summary}</p>
      <div className="experiment-sides small">
        {(["draft", "control"] as const).map((side) => (
          <Fragment key={side}>
            <span className="muted">{side === "draft" ? "Draft" : "Control"}</span>
            <span>
              Acc {formatCount(report[side].mean_acc)} ({formatSigned(report[side].mean_gain)})
            </span>
            <span className="row">
              {report[side].runs.map((run) => (
                <Run key={run.campaign} run={run} />
              ))}
            </span>
          </Fragment>
        ))}
      </div>
      {deleting && (
        <FormDialog
          title={`Delete experiment ${number}?`}
          description="Its runs are stopped, and are gone for good with their tests and bugs."
          submitLabel="Delete"
          onSubmit={() => deleteExperiment(campaign, number)}
          onClose={() => setDeleting(false)}
        />
      )}
    </li>
  );
}

function Run({ run: { campaign, acc, acc_by_origin, trials, bugs } }: { run: Schemas["ExperimentRun"] }) {
  const notKlees = acc - acc_by_origin.klee;
  return (
    <a href={href({ page: "monitor", campaign })} title={`${campaign}: trials ${trials}, bugs ${bugs}`}>
      {formatCount(acc)}
      {notKlees > 0 && ` (KLEE ${formatCount(acc_by_origin.klee)})`}
    </a>
  );
}
