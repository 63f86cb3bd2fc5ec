import type { Schemas } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { TheirChanges, useSharedFields } from "../components/sharedFields";
import type { Action } from "../components/toasts";
import { type ScheduleEntry, ScheduleFields, scheduleLabels } from "./ScheduleFields";
import { windowsAsText, windowsIn } from "./windows";

interface Props {
  name: string;
  plan: Pick<Schemas["CampaignPlan"], "schedule" | "time_zone">;
  onChange: Action<[name: string, change: Schemas["ScheduleChange"]]>;
  onClose: () => void;
}

export function ScheduleDialog({ name, plan: { schedule, time_zone }, onChange, onClose }: Props) {
  const { bind, edited, theirs, text } = useSharedFields<ScheduleEntry>({
    start: schedule.start ?? "",
    stop: schedule.stop ?? "",
    time_zone: schedule.time_zone ?? "",
    priority: String(schedule.priority ?? ""),
    windows: windowsAsText(schedule.windows ?? []),
  });
  function save() {
    const change: Schemas["ScheduleChange"] = {};
    const lift: Schemas["ScheduleEntry"][] = [];
    // The times on screen are meant in the zone on screen.
    const sent: ScheduleEntry[] = edited.includes("time_zone") ? [...edited, "start", "stop"] : edited;
    for (const entry of sent) {
      if (entry === "priority") change.priority = Number(text(entry));
      else if (entry === "windows") change.windows = windowsIn(text(entry));
      else if (text(entry)) change[entry] = text(entry);
      else lift.push(entry);
    }
    return onChange(name, { ...change, lift });
  }
  return (
    <FormDialog
      title={`Schedule of ${name}`}
      description="Outside its schedule it waits and uses no budget. Trials that are cut off run again."
      submitLabel="Change"
      onSubmit={save}
      onClose={onClose}
    >
      <ScheduleFields bind={bind} machineZone={schedule.time_zone ? undefined : time_zone} />
      <TheirChanges changes={theirs} labels={scheduleLabels} />
    </FormDialog>
  );
}
