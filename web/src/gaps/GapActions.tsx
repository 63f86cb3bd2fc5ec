import { useState } from "react";
import { Control } from "../actions/Control";
import { showChange } from "../api/cache";
import { api, body } from "../api/client";
import { asSentence } from "../api/errors";
import type { Schemas } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { AddExampleDialog } from "../examples/AddExampleDialog";

type GapAction = Schemas["GapAction"];

async function take(name: string, id: number, { kind, label }: GapAction) {
  const request = { params: { path: { name, id } }, body: { kind } };
  const { messages } = await body(api.POST("/api/v1/campaigns/{name}/gaps/{id}/actions", request));
  await showChange(name, "status", "draft", "analysis");
  return { title: label, details: messages.map(asSentence) };
}

export function GapActions({ campaign, gap }: { campaign: string; gap: Schemas["Gap"] }) {
  const [opened, open] = useState<GapAction>();
  const close = () => open(undefined);
  return (
    <div className="row gap-actions">
      {gap.actions.map((action, position) => (
        <Control
          key={action.kind}
          className={position === 0 ? "button small primary" : "button small"}
          {...(action.edits.length > 0
            ? { action: () => take(campaign, gap.id, action) }
            : { onClick: () => open(action) })}
        >
          {action.label}
          {action.edits.length === 0 && "…"}
        </Control>
      ))}
      {opened?.kind === "example" && (
        <AddExampleDialog
          campaign={campaign}
          gap={gap.id}
          description={`An input that gets past ${gap.place}. Trials can then start from it.`}
          onClose={close}
        />
      )}
      {opened?.kind === "exclude" && (
        <FormDialog
          title={opened.label}
          description="Its branches leave every figure of this campaign, the past ones too. This cannot be undone."
          submitLabel="Exclude"
          onSubmit={() => take(campaign, gap.id, opened)}
          onClose={close}
        />
      )}
    </div>
  );
}
