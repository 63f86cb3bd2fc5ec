// The one selection that all views show. It lives in the address, so Back undoes a change of it.

import { createContext, type ReactNode, useContext, useMemo } from "react";
import { api, body } from "../api/client";
import type { Schemas } from "../api/types";
import { changeView, useViewState } from "../location/useLocation";
import { type Choice, formatChoice, parseChoice } from "./choice";
import { ofGroup, useScopedQuery, within } from "./scope";

export interface Selection {
  choice: Choice | undefined;
  /** Undefined while nothing is chosen, or the daemon has yet to say which trials are. */
  ids: ReadonlySet<number> | undefined;
  figures: Schemas["GroupFigures"] | undefined;
  error: Error | null;
}

const SelectionContext = createContext<Selection>({
  choice: undefined,
  ids: undefined,
  figures: undefined,
  error: null,
});

export const useSelection = () => useContext(SelectionContext);

export function SelectionProvider({ children }: { children: ReactNode }) {
  const [word] = useViewState("select");
  const choice = useMemo(() => parseChoice(word ?? ""), [word]);
  const { data, error } = useScopedQuery({
    key: ["selection", word],
    topics: choice?.kind === "group" ? ["trials", "groups"] : ["trials"],
    enabled: choice !== undefined,
    fetch: async (scope, signal) => {
      if (!choice) return null;
      return body(
        choice.kind === "group"
          ? api.GET("/api/v1/campaigns/{name}/groups/{group}/members", ofGroup(scope, choice.group, signal))
          : api.POST("/api/v1/campaigns/{name}/selection", {
              ...within(scope, {}, signal),
              body: { rule: choice },
            }),
      );
    },
  });
  const trials = choice?.kind === "trials" ? choice.trials : data?.trials;
  const ids = useMemo(() => trials && new Set(trials), [trials]);
  const figures = data?.figures;
  const selection = useMemo(() => ({ choice, ids, figures, error }), [choice, ids, figures, error]);
  return <SelectionContext value={selection}>{children}</SelectionContext>;
}

export const clearSelection = () => changeView({ select: null, rows: null }, "push");

/** Selects trials, and narrows the table to them. */
export function select(choice: Choice) {
  const word = formatChoice(choice);
  changeView({ select: word, rows: word && "selected" }, "push");
}

export const selectTrials = (trials: Iterable<number>) => select({ kind: "trials", trials: [...trials] });

/** Selects the trials of a value or a group, or lets go of them if they are the selection. */
export function SelectButton({
  choice,
  label,
  children,
}: {
  choice: Choice;
  label: string;
  children: ReactNode;
}) {
  const [word] = useViewState("select");
  const pressed = word === formatChoice(choice);
  return (
    <button
      type="button"
      className="select-button truncate"
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      onClick={() => (pressed ? clearSelection() : select(choice))}
    >
      {children}
    </button>
  );
}
