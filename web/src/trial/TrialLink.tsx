import { changeView } from "../location/useLocation";

/** Opens the trial's drawer over any page of its campaign. */
export const openTrial = (id: number) => changeView({ trial: String(id) }, "push");

export function TrialLink({ id }: { id: number }) {
  return (
    <button
      type="button"
      className="link number"
      aria-label={`Open trial ${id}`}
      onClick={() => openTrial(id)}
    >
      #{id}
    </button>
  );
}
