import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { MenuControl } from "../actions/Control";
import type { Campaign } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { IconButton } from "../components/Hint";
import { Menu, MenuHeading } from "../components/Menu";
import { plural } from "../format/format";
import { BudgetDialog } from "./BudgetDialog";
import { CloneDialog } from "./CloneDialog";
import {
  changeSchedule,
  deleteCampaign,
  type ExportFormat,
  pause,
  resume,
  saveExport,
  stop,
} from "./commands";
import { PauseOrResume } from "./PauseOrResume";
import { ScheduleDialog } from "./ScheduleDialog";

const exportNames: Record<ExportFormat, string> = {
  suite: "A test suite that runs by itself",
  html: "A coverage report with the source",
  csv: "Trials as CSV",
  symetra: "Symetra's input files",
  lcov: "Coverage as an lcov tracefile",
  tests: "The suite's tests as .ktest files",
  commands: "Commands of the ten best trials",
  space: "The space, with the draft",
  "symtuner-space": "The space, for SymTuner",
};

/** Pause or resume, and a menu of the rarer commands. */
export function CampaignControls({ campaign }: { campaign: Campaign }) {
  const { name, state, plan, resumable } = campaign;
  const [dialog, setDialog] = useState<"budget" | "schedule" | "clone" | "stop" | "delete">();
  const close = () => setDialog(undefined);
  const active = state === "running" || state === "waiting" || state === "review";
  return (
    <div className="row campaign-controls">
      {(active || resumable) && (
        <PauseOrResume active={active} action={() => (active ? pause : resume)(name)} />
      )}
      <Menu
        trigger={
          <IconButton label={`More for ${name}`} className="small">
            <Ellipsis />
          </IconButton>
        }
      >
        {plan && <MenuControl onSelect={() => setDialog("budget")}>Change the budget…</MenuControl>}
        {plan && <MenuControl onSelect={() => setDialog("schedule")}>Change the schedule…</MenuControl>}
        {plan && <MenuControl onSelect={() => setDialog("clone")}>Clone…</MenuControl>}
        {state !== "finished" && <MenuControl onSelect={() => setDialog("stop")}>Stop…</MenuControl>}
        {!active && <MenuControl onSelect={() => setDialog("delete")}>Delete…</MenuControl>}
        <MenuHeading>Export</MenuHeading>
        {Object.entries(exportNames).map(([format, words]) => (
          <MenuControl key={format} onlyReads action={() => saveExport(name, format as ExportFormat)}>
            {words}
          </MenuControl>
        ))}
      </Menu>
      {dialog === "budget" && plan && <BudgetDialog name={name} budget={plan.budget} onClose={close} />}
      {dialog === "schedule" && plan && (
        <ScheduleDialog name={name} plan={plan} onChange={changeSchedule} onClose={close} />
      )}
      {dialog === "clone" && <CloneDialog name={name} onClose={close} />}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete ${name}?`}
          description={`Its ${plural(campaign.trials, "trial")}, with their tests and bugs, are gone for good.`}
          submitLabel="Delete"
          onSubmit={() => deleteCampaign(name)}
          onClose={close}
        />
      )}
      {dialog === "stop" && (
        <FormDialog
          title={`Stop ${name}?`}
          description="Its running trials are cancelled. All finished trials are kept, and you can resume it later."
          submitLabel="Stop"
          onSubmit={() => stop(name)}
          onClose={close}
        />
      )}
    </div>
  );
}
