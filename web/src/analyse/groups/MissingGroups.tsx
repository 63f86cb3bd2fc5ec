import { TriangleAlert } from "lucide-react";
import { changeView, useViewState } from "../../location/useLocation";
import { idsOf, usePair } from "./useGroups";

/** Says so when the address names a group that is gone, since the views then compare another in its place. */
export function MissingGroups() {
  const pair = usePair();
  const named = { a: useViewState("a")[0], b: useViewState("b")[0] };
  const missing = (["a", "b"] as const).filter(
    (side) => pair && named[side] && named[side] !== pair[side].id,
  );
  if (!pair || missing.length === 0) return null;
  const subject = missing.length === 1 ? `group ${missing[0]?.toUpperCase()} has` : "groups A and B have";
  return (
    <p className="view-notice page-notice row" role="alert">
      <TriangleAlert />
      <span className="grow">
        This link's {subject} been deleted. The views compare {pair.a.name} with {pair.b.name} instead.
      </span>
      <button type="button" className="button small" onClick={() => changeView(idsOf(pair))}>
        Keep these
      </button>
    </p>
  );
}
