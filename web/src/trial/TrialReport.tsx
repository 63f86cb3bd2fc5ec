import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { CopyButton } from "../components/CopyButton";
import { Term } from "../components/Term";
import { ParameterActions, ValueActions } from "../edit/EditActions";
import {
  formatCount,
  formatDuration,
  formatMoment,
  formatPercent,
  formatValue,
  plural,
} from "../format/format";
import { categoryColour } from "../theme/colours";
import { LostPaths } from "./LostPaths";
import { OutcomeBadge } from "./outcome";
import { TestButton } from "./TestButton";

export function TrialReport({ trial }: { trial: Schemas["TrialView"] }) {
  const { details, outcome_detail: outcome } = trial;
  return (
    <>
      <div className="row wrap">
        <OutcomeBadge outcome={trial.outcome} coverage={trial.coverage} />
        <strong>{plural(trial.coverage, "branch", "branches")}</strong>
        <span className="muted">
          Iteration {trial.iteration}
          {details && ` · ended ${formatMoment(details.finished_at)}`}
          {trial.seed && ` · ${formatCount(trial.seed.added)} beyond its seed`}
        </span>
        {trial.baseline && <Term name="baseline" />}
      </div>
      {"message" in outcome && <pre className="text-block">{outcome.message}</pre>}
      {outcome.kind === "lost_paths" && <LostPaths causes={outcome.causes} />}
      {outcome.kind === "crashed" && (
        <pre className="text-block">{[`Signal ${outcome.signal}`, ...outcome.frames].join("\n")}</pre>
      )}
      {trial.input.length > 0 && (
        <Part title="Input">
          <pre className="text-block">{trial.input.join("\n")}</pre>
          <p className="muted small">Only the bytes shown as ? were symbolic. The others are its seed's.</p>
        </Part>
      )}
      {details && details.command.length > 0 ? (
        <>
          <Part title="Time">
            <Times details={details} />
          </Part>
          {trial.rerun && (
            <Part
              title="Command line"
              action={<CopyButton label="Copy the command line" text={trial.rerun} />}
            >
              <CommandLine script={trial.rerun} />
              <p className="muted small">
                Paste it into a shell on the daemon's machine. It has no sandbox there, and the target's calls
                act on your files.
              </p>
            </Part>
          )}
          <Part title="End of the log">
            <pre className="text-block">{details.log_tail || "KLEE wrote nothing."}</pre>
          </Part>
          <Part title="Tests">
            <Tests tests={trial.tests} replays={details.replays} />
          </Part>
        </>
      ) : (
        <p className="muted">This trial was imported without its command line, log or tests.</p>
      )}
      <Part title="Configuration">
        <table className="table configuration">
          <tbody>
            {Object.entries(trial.configuration).map(([parameter, value]) => (
              <tr key={parameter}>
                <th scope="row">{parameter}</th>
                <td>
                  <code>{formatValue(value)}</code>
                </td>
                <td className="number">
                  <ValueActions parameter={parameter} value={value} />
                  <ParameterActions parameter={parameter} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Part>
    </>
  );
}

function Part({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="stack">
      <div className="row">
        <h3 className="grow">{title}</h3>
        {action}
      </div>
      {children}
    </section>
  );
}

/** Lines break between words, and not at the dashes within them. */
function CommandLine({ script }: { script: string }) {
  return (
    <pre className="text-block command-line">
      {[...script.matchAll(/\S+ *|\s/g)].map(({ 0: word, index }) =>
        word.trim() ? <span key={index}>{word}</span> : word,
      )}
    </pre>
  );
}

const phases = ["startup", "exploring", "halting", "measuring"] as const;

function Times({ details: { times, stats, klee } }: { details: Schemas["TrialDetails"] }) {
  return (
    <>
      <div className="time-split">
        {phases.map((phase, index) => (
          <span key={phase} style={{ flexGrow: times[phase] * 1000, background: categoryColour(index) }} />
        ))}
      </div>
      <ul className="row wrap small">
        {phases.map((phase, index) => (
          <li key={phase}>
            <span className="swatch" style={{ background: categoryColour(index) }} /> {phase}{" "}
            {formatDuration(times[phase])}
          </li>
        ))}
      </ul>
      <p className="muted small">
        {klee}
        {stats &&
          ` · ${formatPercent(stats.solver_share)} in the solver · at most ${plural(stats.states, "state")}`}
      </p>
    </>
  );
}

function Tests({ tests, replays }: { tests: Schemas["TestSummary"][]; replays: Schemas["ReplayCounts"] }) {
  const troubles = Object.entries({
    crashed: replays.crashed,
    "hit a limit": replays.timed_out,
    "wrote no counters": replays.no_counters,
    "could not be read": replays.unreadable,
  }).flatMap(([what, count]) => (count > 0 ? [`; ${formatCount(count)} ${what}`] : []));
  return (
    <>
      <p className="muted">
        KLEE wrote {plural(replays.tests, "test")}
        {troubles.join("")}. Kept: {formatCount(tests.length)}.
      </p>
      <ul>
        {tests.map((test) => (
          <li key={test.id} className="row">
            <TestButton id={test.id} />
            <span className="muted small">{plural(test.coverage, "branch", "branches")}</span>
            {test.bug !== null && <span className="badge danger">Bug {test.bug}</span>}
          </li>
        ))}
      </ul>
    </>
  );
}
