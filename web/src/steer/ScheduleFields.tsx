import { Plus, X } from "lucide-react";
import { useId } from "react";
import type { Schemas } from "../api/types";
import { Field } from "../components/fields";
import { IconButton } from "../components/Hint";
import { Prose } from "../components/Prose";
import type { Bind } from "../components/sharedFields";
import { windowsAsText, windowsIn } from "./windows";

export type ScheduleEntry = Exclude<keyof Schemas["ScheduleChange"], "lift">;

export const scheduleLabels: Record<ScheduleEntry, string> = {
  start: "Start",
  stop: "Stop",
  time_zone: "Time zone",
  priority: "Priority",
  windows: "Windows",
};

const usualWindows = {
  Nights: { from: "0 20 * * *", until: "0 7 * * *" },
  Weekends: { from: "0 0 * * 6", until: "0 0 * * 1" },
  Other: { from: "", until: "" },
};

const moment = { type: "datetime-local", step: "any" };

/** `machineZone` is the zone that an empty field stands for, where that is known. */
export function ScheduleFields({ bind, machineZone }: { bind: Bind<ScheduleEntry>; machineZone?: string }) {
  const zones = useId();
  const entry = (name: ScheduleEntry) => ({ label: scheduleLabels[name], ...bind(name) });
  return (
    <>
      <div className="field-grid">
        <Field {...entry("start")} {...moment} help="Empty starts at once" />
        <Field {...entry("stop")} {...moment} help="Empty runs until the budget is used" />
        <Field {...entry("time_zone")} list={zones} placeholder={machineZone ?? "The server's"} />
        <Field {...entry("priority")} type="number" placeholder="0" help="The highest gets a free worker" />
      </div>
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <Windows {...bind("windows")} />
    </>
  );
}

function Windows({ value, onChange, fault }: ReturnType<Bind<ScheduleEntry>> & { fault?: string }) {
  const windows = windowsIn(value);
  const set = (next: Schemas["Window"][]) => onChange({ target: { value: windowsAsText(next) } });
  return (
    <fieldset className="stack">
      <legend>{scheduleLabels.windows}</legend>
      {[...windows.entries()].map(([position, window]) => (
        <div key={position} className="row">
          {(["from", "until"] as const).map((end) => (
            <label key={end} className="row grow">
              {end}
              <input
                className="grow"
                aria-label={`Window ${position + 1} ${end}`}
                value={window[end]}
                onChange={({ target }) => set(windows.with(position, { ...window, [end]: target.value }))}
                required
              />
            </label>
          ))}
          <IconButton
            label={`Remove window ${position + 1}`}
            onClick={() => set(windows.toSpliced(position, 1))}
          >
            <X />
          </IconButton>
        </div>
      ))}
      <div className="row">
        {Object.entries(usualWindows).map(([name, window]) => (
          <button
            key={name}
            type="button"
            className="button small"
            disabled={windows.some(({ from, until }) => from === window.from && until === window.until)}
            onClick={() => set([...windows, window])}
          >
            <Plus /> {name}
          </button>
        ))}
      </div>
      <span className={fault ? "field-fault small" : "muted small"}>
        <Prose
          text={
            fault ??
            "With none, it runs at any time. Both ends are cron times: minute, hour, day, month, weekday."
          }
        />
      </span>
    </fieldset>
  );
}
