import { useState } from "react";
import { Control } from "../actions/Control";
import { showChange } from "../api/cache";
import { api, body } from "../api/client";
import { asSentence } from "../api/errors";
import type { Schemas } from "../api/types";
import { FormDialog } from "../components/FormDialog";
import { AddExampleDialog } from "../examples/AddExampleDialog";
import { showSearch } from "../reach/commands";

type Gap = Schemas["Gap"];
type GapAction = Schemas["GapAction"];

const opensDialog = ({ kind }: GapAction) => kind === "example" || kind === "exclude";

async function take(name: string, { id, numbering }: Gap, { kind, label }: GapAction) {
  const request = { params: { path: { name, id } }, body: { kind, numbering } };
  const { messages, search } = await body(api.POST("/api/v1/campaigns/{name}/gaps/{id}/actions", request));
  await showChange(name, "status", "draft", "analysis");
  if (search !== null) return showSearch(name, search);
  return { title: label, details: messages.map(asSentence) };
}

export function GapActions({ campaign, gap }: { campaign: string; gap: Gap }) {
  // A dialog keeps the gap that it was opened for, even if another gets its number meanwhile.
  const [opened, open] = useState<{ gap: Gap; action: GapAction }>();
  const close = () => open(undefined);
  return (
    <div className="row gap-actions">
      {gap.actions.map((action, position) => (
        <Control
          key={action.kind}
          className={position === 0 ? "button small primary" : "button small"}
          {...(!opensDialog(action)
            ? { action: () => take(campaign, gap, action) }
            : { onClick: () => open({ gap, action }) })}
        >
          {action.label}
          {opensDialog(action) && "…"}
        </Control>
      ))}
      {opened?.action.kind === "example" && (
        <AddExampleDialog
          campaign={campaign}
          gap={opened.gap}
          description={`An input that gets past ${opened.gap.place}. Trials can then start from it.`}
          onClose={close}
        />
      )}
      {opened?.action.kind === "exclude" && (
        <FormDialog
          title={opened.action.label}
          description="Its branches leave every figure of this campaign, the past ones too. This cannot be undone."
          submitLabel="Exclude"
          onSubmit={() => take(campaign, opened.gap, opened.action)}
          onClose={close}
        />
      )}
    </div>
  );
}
