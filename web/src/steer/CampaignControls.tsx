import { Ellipsis, Pause, Play } from "lucide-react";
import { useState } from "react";
import type { Campaign } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { IconButton } from "../components/Hint";
import { Menu, MenuHeading, MenuItem } from "../components/Menu";
import { toastError } from "../components/toasts";
import { BudgetDialog } from "./BudgetDialog";
import { deleteCampaign, type ExportFormat, pause, resume, saveExport, stop } from "./commands";

const exportNames: Record<ExportFormat, string> = {
  csv: "Trials as CSV",
  symetra: "Symetra's input files",
  lcov: "Coverage as an lcov tracefile",
  tests: "A few tests that cover it all",
  commands: "Commands of the ten best trials",
  space: "The space, with the draft",
  "symtuner-space": "The space, for SymTuner",
};

/** Pause or resume, and a menu of the rarer commands. */
export function CampaignControls({ campaign }: { campaign: Campaign }) {
  const { name, state, plan } = campaign;
  const [dialog, setDialog] = useState<"budget" | "stop" | "delete">();
  const close = () => setDialog(undefined);
  const active = state === "running" || state === "waiting" || state === "review";
  const hasMoreToDo =
    state === "paused" ||
    (plan !== null &&
      state === "finished" &&
      campaign.trials < plan.budget.iterations * plan.budget.trials_per_iteration);
  return (
    <div className="row campaign-controls">
      {(active || hasMoreToDo) && (
        <button
          type="button"
          className="button small"
          onClick={() => (active ? pause : resume)(name).catch(toastError)}
        >
          {active ? <Pause /> : <Play />}
          {active ? "Pause" : "Resume"}
        </button>
      )}
      <Menu
        trigger={
          <IconButton label={`More for ${name}`} className="small">
            <Ellipsis />
          </IconButton>
        }
      >
        {plan && <MenuItem onSelect={() => setDialog("budget")}>Change the budget…</MenuItem>}
        {state !== "finished" && <MenuItem onSelect={() => setDialog("stop")}>Stop…</MenuItem>}
        {!active && <MenuItem onSelect={() => setDialog("delete")}>Delete…</MenuItem>}
        <MenuHeading>Export</MenuHeading>
        {Object.entries(exportNames).map(([format, words]) => (
          <MenuItem key={format} onSelect={() => saveExport(name, format as ExportFormat).catch(toastError)}>
            {words}
          </MenuItem>
        ))}
      </Menu>
      {dialog === "budget" && plan && <BudgetDialog name={name} budget={plan.budget} onClose={close} />}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete ${name}?`}
          description={`Its ${campaign.trials} trials, with their tests and bugs, are gone for good.`}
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
