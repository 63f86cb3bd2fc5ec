// The code that the tuner is to favour, and how far the trials have got with it.

import { X } from "lucide-react";
import { Control } from "../actions/Control";
import { useAction } from "../actions/useAction";
import { useCampaign } from "../api/queries";
import { useEdit } from "../edit/EditActions";
import { TestButton } from "../trial/TestButton";

const withoutTest = {
  tested: "",
  imported: "Reached; imported without tests",
  unreached: "No trial has reached it",
  unknown: "Imported without coverage",
};

export function Focus({ campaign }: { campaign: string }) {
  const edit = useEdit();
  const places = useCampaign(campaign).data?.focus ?? [];
  const add = useAction((fields: FormData) =>
    edit({ action: "focus", place: String(fields.get("place")).trim() }),
  );
  return (
    <li className="stack">
      <form className="row" action={add.run}>
        <h3>Focus</h3>
        <input
          className="grow"
          name="place"
          aria-label="Code to focus on"
          placeholder="File, file:line or function"
          autoComplete="off"
          required
        />
        <Control type="submit" className="button small">
          Add
        </Control>
      </form>
      {places.map(({ place, covered, branches, test, reach }) => (
        <div key={place} className="row small">
          <code className="grow truncate">{place}</code>
          <span className="muted">
            {reach !== "unknown" && `${covered} of `}
            {branches} branches
          </span>
          {test ? <TestButton id={test.id} /> : <span className="muted">{withoutTest[reach]}</span>}
          <Control
            label={`Stop focusing on ${place}`}
            className="small"
            action={() => edit({ action: "unfocus", place })}
          >
            <X />
          </Control>
        </div>
      ))}
    </li>
  );
}
