import type { Schemas } from "../api/types";
import { Panel } from "../components/Panel";
import { href } from "../location/route";

const tones = { pending: "", running: "good", done: "accent", halted: "", failed: "warning" };

interface Props {
  program: string;
  arms: string[];
  runs: Schemas["StudyRunStatus"][];
}

/** Each run of one program, with the way to its campaign. */
export function StudyRuns({ program, arms, runs }: Props) {
  const failures = new Set(runs.flatMap(({ failure }) => failure ?? []));
  return (
    <Panel title={`Runs on ${program}`} className="study-wide">
      {[...failures].map((failure) => (
        <p key={failure} className="compare-notice" role="alert">
          {failure}
        </p>
      ))}
      <table className="table">
        <tbody>
          {arms.map((arm) => (
            <tr key={arm}>
              <th scope="row">{arm}</th>
              <td>
                <div className="study-runs">
                  {runs
                    .filter((run) => run.arm === arm)
                    .map(({ repeat, standing, campaign }) => (
                      <a
                        key={repeat}
                        className={`badge ${tones[standing]}`}
                        href={campaign ? href({ page: "monitor", campaign }) : undefined}
                      >
                        {repeat}: {standing}
                      </a>
                    ))}
                </div>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
