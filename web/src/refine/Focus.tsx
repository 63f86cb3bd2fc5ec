// The code that the tuner is to favour, and how far the trials have got with it.

import { X } from "lucide-react";
import { useCampaign } from "../api/queries";
import { IconButton } from "../components/Hint";
import { useEdit } from "../edit/EditActions";
import { TestButton } from "../trial/TestButton";

export function Focus({ campaign }: { campaign: string }) {
  const edit = useEdit();
  const places = useCampaign(campaign).data?.focus ?? [];
  function add(fields: FormData) {
    edit({ action: "focus", place: String(fields.get("place")).trim() });
  }
  return (
    <li className="stack">
      <form className="row" action={add}>
        <h3>Focus</h3>
        <input
          className="grow"
          name="place"
          aria-label="Code to focus on"
          placeholder="File, file:line or function"
          autoComplete="off"
          required
        />
        <button type="submit" className="button small">
          Add
        </button>
      </form>
      {places.map(({ place, covered, branches, test }) => (
        <div key={place} className="row small">
          <code className="grow truncate">{place}</code>
          <span className="muted">
            {covered} of {branches} branches
          </span>
          {test ? (
            <TestButton id={test.id} name={test.name} />
          ) : (
            <span className="muted">No test so far</span>
          )}
          <IconButton
            label={`Stop focusing on ${place}`}
            className="small"
            onClick={() => edit({ action: "unfocus", place })}
          >
            <X />
          </IconButton>
        </div>
      ))}
    </li>
  );
}
