// All studies, or the one that the address names.

import { FileText } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { Checkbox, FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { Empty, Loaded, Panel } from "../components/Panel";
import { plural } from "../format/format";
import { useViewState } from "../location/useLocation";
import { studyHref, submitStudy } from "./commands";
import { StudyControls } from "./StudyControls";
import { StudyProgress } from "./StudyProgress";
import { StudyView } from "./StudyView";
import { useStudies } from "./useStudies";
import "./studies.css";

export function StudiesPage() {
  const [study] = useViewState("study");
  return study ? <StudyView key={study} name={study} /> : <StudyList />;
}

function StudyList() {
  const [submitting, setSubmitting] = useState(false);
  const actions = (
    <Control className="button primary" onClick={() => setSubmitting(true)}>
      <FileText /> Submit a study
    </Control>
  );
  return (
    <Panel title="Studies" actions={actions}>
      <Loaded query={useStudies()} fixedLayout>
        {(studies) =>
          studies.length === 0 ? (
            <Empty title="No studies yet">
              A study runs several arms on several programs, and compares them.
            </Empty>
          ) : (
            <table className="table" aria-label="Studies">
              <tbody>
                {studies.map((study) => (
                  <tr key={study.name}>
                    <th scope="row">
                      <a href={studyHref(study.name)}>{study.name}</a>
                      <div className="muted small">
                        {plural(study.programs.length, "program")} · {plural(study.arms.length, "arm")}
                      </div>
                    </th>
                    <td>
                      <StudyProgress study={study} />
                    </td>
                    <td>
                      <StudyControls study={study} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )
        }
      </Loaded>
      {submitting && (
        <FormDialog
          title="Submit a study"
          description="The daemon checks every program and arm, and then starts. A study of the same name goes on."
          submitLabel="Submit"
          onClose={() => setSubmitting(false)}
          onSubmit={(fields) =>
            submitStudy({ file: typed(fields, "file") ?? "", accept_new_klee: fields.has("accept") })
          }
        >
          <Field name="file" label="Study file" help="Its absolute path on the daemon's machine." required />
          <Checkbox name="accept" label="Go on even if its KLEE has changed" />
        </FormDialog>
      )}
    </Panel>
  );
}
