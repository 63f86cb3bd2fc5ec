// A new campaign: the form, the file that it makes, and what `doctor` finds.

import { Play, Stethoscope } from "lucide-react";
import { useId, useRef, useState } from "react";
import { Control } from "../actions/Control";
import { useAction } from "../actions/useAction";
import { useReadOnly } from "../api/token";
import type { Schemas } from "../api/types";
import { Empty, Loaded, Panel } from "../components/Panel";
import { Prose } from "../components/Prose";
import { href } from "../location/route";
import { createCampaign } from "../steer/commands";
import { campaignFile, textOf } from "./campaignFile";
import { check, useMachineCheck, useOwnSpace, useQuickFault } from "./checks";
import { FilePanel } from "./FilePanel";
import { Findings } from "./Findings";
import { clearForm, useEntered } from "./form";
import { Settings } from "./Settings";
import "./create.css";

export function CreatePage() {
  return useReadOnly() ? (
    <Empty title="Read-only access cannot create a campaign">Ask the daemon's owner for their link.</Empty>
  ) : (
    <Creation />
  );
}

function Creation() {
  const formId = useId();
  const fields = useRef<HTMLFormElement>(null);
  const { form, ownText } = useEntered();
  const ownSpace = useOwnSpace(form.bitcode.trim());
  const lines = ownText === null ? campaignFile(form, ownSpace) : [];
  const text = ownText ?? textOf(lines);
  const isComplete = ownText !== null || Boolean(form.name && form.bitcode && form.binary);

  const [checked, setChecked] = useState<{ text: string } & Schemas["CampaignCheck"]>();
  const doctor = useAction(async () => {
    if (fields.current?.reportValidity()) setChecked({ text, ...(await check({ text })) });
    return null;
  });
  const quickFault = useQuickFault(isComplete ? text : null);
  const fault = checked?.text === text ? checked.fault : quickFault;

  const [refusal, setRefusal] = useState<{ text: string; message: string }>();
  const start = useAction(
    async () => {
      const notice = await createCampaign(text);
      clearForm();
      if (fields.current) location.assign(href({ page: "monitor", campaign: notice.name }));
      return notice;
    },
    { onError: ({ message }) => setRefusal({ text, message }) },
  );
  const faultInWords = fault && (fault.line ? `Line ${fault.line}: ${fault.message}` : fault.message);
  const obstacle = faultInWords ?? (refusal?.text === text ? refusal.message : undefined);

  return (
    <div className="create">
      <Panel
        title="New campaign"
        note={ownText !== null && "Set aside while you edit the file"}
        className="create-form"
        flush
      >
        <form
          id={formId}
          ref={fields}
          onSubmit={(event) => {
            event.preventDefault();
            void start.run();
          }}
          // Enter in a field must not start a campaign that is half filled in.
          onKeyDown={(event) =>
            event.key === "Enter" &&
            event.target instanceof HTMLInputElement &&
            event.currentTarget.contains(event.target) &&
            event.preventDefault()
          }
        >
          <fieldset disabled={ownText !== null}>
            <Settings
              form={form}
              fault={fault ? { ...fault, field: lines[(fault.line ?? 0) - 1]?.field } : undefined}
            />
          </fieldset>
        </form>
      </Panel>
      <FilePanel text={text} fileName={`${form.name.trim() || "campaign"}.toml`} isOwn={ownText !== null} />
      <Panel
        title="Doctor"
        note={checked ? checked.text !== text && "Of an earlier version of the file" : "The server's tools"}
        flush
      >
        {doctor.busy ? (
          <Empty title="Checking">It runs one short trial with the defaults.</Empty>
        ) : checked?.findings.length ? (
          <Findings findings={checked.findings} />
        ) : (
          <Machine />
        )}
      </Panel>
      <div className="create-footer stack">
        {obstacle && (
          <p className="form-error" role="alert">
            <Prose text={obstacle} />
          </p>
        )}
        <div className="row">
          <span className="grow muted small">Check tries the file with one short trial.</span>
          <Control className="button" aria-disabled={doctor.busy} onClick={() => doctor.run()}>
            <Stethoscope /> Check
          </Control>
          <Control type="submit" form={formId} className="button primary" aria-disabled={start.busy}>
            <Play /> {start.busy ? "Starting…" : "Start"}
          </Control>
        </div>
      </div>
    </div>
  );
}

function Machine() {
  return <Loaded query={useMachineCheck()}>{({ findings }) => <Findings findings={findings} />}</Loaded>;
}
