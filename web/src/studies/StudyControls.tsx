import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { MenuControl } from "../actions/Control";
import type { Schemas } from "../api/types";
import { FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { IconButton } from "../components/Hint";
import { Menu, MenuHeading } from "../components/Menu";
import { plural } from "../format/format";
import { PauseOrResume } from "../steer/PauseOrResume";
import { ScheduleDialog } from "../steer/ScheduleDialog";
import { deleteStudy, extendStudy, type StudyFormat, saveStudy, scheduleStudy, steerStudy } from "./commands";

const formatNames: Record<StudyFormat, string> = {
  latex: "Tables as LaTeX",
  markdown: "Tables as Markdown",
  csv: "Medians as CSV",
  svg: "Curves as SVG",
  archive: "An archive to recompute them from",
};

/** Pause or resume, and a menu of the rarer commands. */
export function StudyControls({ study }: { study: Schemas["StudySummary"] }) {
  const { name, state, done, total_runs } = study;
  const [dialog, setDialog] = useState<"extend" | "schedule" | "delete">();
  const close = () => setDialog(undefined);
  const active = state === "running" || state === "waiting";
  return (
    <div className="row study-controls">
      {(active || done < total_runs) && (
        <PauseOrResume active={active} action={() => steerStudy(name, active ? "pause" : "resume")} />
      )}
      <Menu
        trigger={
          <IconButton label={`More for ${name}`} className="small">
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuControl onSelect={() => setDialog("extend")}>Change each run's time…</MenuControl>
        <MenuControl onSelect={() => setDialog("schedule")}>Change the schedule…</MenuControl>
        {state !== "finished" && <MenuControl action={() => steerStudy(name, "stop")}>Stop</MenuControl>}
        {!active && <MenuControl onSelect={() => setDialog("delete")}>Delete…</MenuControl>}
        <MenuHeading>Export</MenuHeading>
        {Object.entries(formatNames).map(([format, words]) => (
          <MenuControl
            key={format}
            onlyReads
            disabled={done === 0}
            action={() => saveStudy(name, format as StudyFormat)}
          >
            {words}
          </MenuControl>
        ))}
      </Menu>
      {dialog === "extend" && (
        <FormDialog
          title={`Change the time of the runs of ${name}`}
          description="With more time, tuners go on where they ended. Plain KLEE and outside commands start again."
          submitLabel="Change"
          onSubmit={(fields) => extendStudy(name, { total_time: 60 * Number(typed(fields, "minutes")) })}
          onClose={close}
        >
          <Field name="minutes" label="Minutes for each run" type="number" min={0.01} step="any" required />
        </FormDialog>
      )}
      {dialog === "schedule" && (
        <ScheduleDialog name={name} plan={study} onChange={scheduleStudy} onClose={close} />
      )}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete ${name}?`}
          description={`Its ${plural(total_runs, "run")}, with their trials, tests and bugs, are gone for good.`}
          submitLabel="Delete"
          onSubmit={() => deleteStudy(name)}
          onClose={close}
        />
      )}
    </div>
  );
}
