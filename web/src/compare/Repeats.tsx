// Says which campaigns are repeats of one another, where no campaign file did.

import { useState } from "react";
import { Control } from "../actions/Control";
import { showChange } from "../api/cache";
import { api, body } from "../api/client";
import { useCampaigns } from "../api/queries";
import type { Schemas } from "../api/types";
import { FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { Segmented } from "../components/Segmented";

async function changeSeries(change: Schemas["SeriesChange"]) {
  if (change.campaigns.length === 0) throw new Error("Choose at least one campaign.");
  const { campaigns, series } = await body(api.PATCH("/api/v1/series", { body: change }));
  await Promise.all(campaigns.map((name) => showChange(name, "status", "analysis")));
  if (campaigns.length === 0) return { title: "Nothing was changed" };
  return { title: `${series ? `Now repeats of ${series}` : "No longer repeats"}: ${campaigns.join(", ")}` };
}

export function RepeatsButton() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Control className="button small" onClick={() => setOpen(true)}>
        Repeats…
      </Control>
      {open && <RepeatsDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function RepeatsDialog({ onClose }: { onClose: () => void }) {
  const campaigns = useCampaigns().data ?? [];
  const [how, setHow] = useState<"pool" | "part">("pool");
  return (
    <FormDialog
      title="Repeats"
      description="The repeats of a series are compared as one, by their median."
      submitLabel={how === "pool" ? "Make them repeats" : "Part them"}
      onSubmit={(fields) =>
        changeSeries({
          campaigns: fields.getAll("campaign").map(String),
          series: typed(fields, "series") ?? null,
        })
      }
      onClose={onClose}
    >
      <div>
        <Segmented
          label="What to do"
          value={how}
          onChange={setHow}
          choices={{ pool: "Make repeats", part: "Part repeats" }}
        />
      </div>
      <div className="stack repeats-list">
        {campaigns
          .filter(({ series }) => how === "pool" || series)
          .map(({ name, series }) => (
            <label key={name} className="row">
              <input type="checkbox" name="campaign" value={name} />
              <span className="truncate">{name}</span>
              {series && <span className="muted small">repeat of {series}</span>}
            </label>
          ))}
      </div>
      {how === "pool" && <Field name="series" label="Name of the series" pattern=".*\S.*" required />}
    </FormDialog>
  );
}
