// One study: all its medians, and the details of one program at a time.

import type { Schemas } from "../api/types";
import { Notices } from "../compare/Notices";
import { Loaded, Panel } from "../components/Panel";
import { formatDuration } from "../format/format";
import { href } from "../location/route";
import { useViewState } from "../location/useLocation";
import { Medians } from "./Medians";
import { Overall } from "./Overall";
import { ProgramDetails } from "./ProgramDetails";
import { StudyControls } from "./StudyControls";
import { StudyProgress } from "./StudyProgress";
import { StudyRuns } from "./StudyRuns";
import { useStudy, useStudyReport } from "./useStudies";

export function StudyView({ name }: { name: string }) {
  return (
    <Loaded query={useStudy(name)} fixedLayout>
      {(study) => <Study study={study} />}
    </Loaded>
  );
}

function Study({ study }: { study: Schemas["StudyStatus"] }) {
  const query = useStudyReport(study);
  const [asked, choose] = useViewState("program");
  const chosen = study.programs.find((name) => name === asked) ?? study.programs[0] ?? "";
  const report = query.data;
  const program = report?.programs.find(({ name }) => name === chosen);
  return (
    <div className="study">
      <Panel
        title={study.name}
        note={<a href={href({ page: "studies" })}>All studies</a>}
        className="study-wide"
        actions={<StudyControls study={study} />}
      >
        <div className="stack">
          <StudyProgress study={study} />
          <div>
            <Notices notices={report?.notices ?? []} />
          </div>
        </div>
      </Panel>
      <Panel
        title="Median Acc"
        note={`${report?.at ? `After ${formatDuration(report.at)}` : "At each run's end"}, with the median's interval`}
      >
        <Loaded query={query} fixedLayout>
          {(data) => <Medians study={study} report={data} chosen={chosen} onChoose={choose} />}
        </Loaded>
      </Panel>
      {report && <Overall overall={report.overall} />}
      {report && program && <ProgramDetails report={report} program={program} />}
      <StudyRuns
        arms={study.arms}
        program={chosen}
        runs={study.runs.filter((run) => run.program === chosen)}
      />
    </div>
  );
}
