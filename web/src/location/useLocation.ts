import { useCallback, useMemo } from "react";
import { create } from "zustand";
import { parseRoute, pathOf, type Route, type ViewChanges, viewOf, withView } from "./route";

export const useAddress = create(() => ({ fragment: location.hash }));
const followAddress = () => useAddress.setState({ fragment: location.hash });
addEventListener("hashchange", followAddress);

export function useRoute(): Route {
  const path = useAddress(({ fragment }) => pathOf(fragment));
  return useMemo(() => parseRoute(path), [path]);
}

/** The campaign that the address names. Only for components below a campaign's page. */
export function useCampaignName(): string {
  const route = useRoute();
  return "campaign" in route ? route.campaign : "";
}

/** Changes view state in the address. With `push`, the Back button undoes it. */
export function changeView(changes: ViewChanges, step: "push" | "replace" = "replace") {
  const next = withView(location.hash, changes);
  if (next === location.hash) return;
  history[step === "push" ? "pushState" : "replaceState"](null, "", next);
  followAddress();
}

/** Like `useState`, for one name in the address. Changes to other names cause no render. */
export function useViewState(name: string) {
  const value = useAddress(({ fragment }) => viewOf(fragment).get(name));
  const set = useCallback((next: string | null) => changeView({ [name]: next }), [name]);
  return [value, set] as const;
}

/** View state with a fixed set of values. The first is the default, and stays out of the address. */
export function useViewChoice<const T extends string>(name: string, choices: readonly [T, ...T[]]) {
  const [value, set] = useViewState(name);
  const [first] = choices;
  const choose = useCallback((next: T) => set(next === first ? null : next), [set, first]);
  return [choices.find((choice) => choice === value) ?? first, choose] as const;
}
