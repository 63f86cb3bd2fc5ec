import { useMemo } from "react";
import { api, body } from "../../api/client";
import { useViewState } from "../../location/useLocation";
import { usePair } from "../groups/useGroups";
import { ofGroup, useScopedQuery } from "../scope";
import { isNumeric, type Trials, valueOfTrial } from "../trialData";
import { useConfigurations, useParameters } from "../useTrials";
import { byCategory, byCoverage, byNumber, byPair, type Colouring } from "./colouring";

export const colourings = [
  ["", "Coverage"],
  ["unique", "Unique branches"],
  ["iteration", "Iteration"],
  ["pair", "Compared groups"],
] as const;

export const byParameter = (name: string) => `by-${name}`;

function useSide(group: { id: string; name: string } | undefined) {
  const trials = useScopedQuery({
    key: ["members", group?.id],
    topics: ["trials"],
    enabled: group !== undefined,
    fetch: (scope, signal) =>
      body(
        api.GET("/api/v1/campaigns/{name}/groups/{group}/members", ofGroup(scope, group?.id ?? "", signal)),
      ),
  }).data?.trials;
  const name = group?.name ?? "";
  return useMemo(() => ({ name, trials: new Set(trials) }), [name, trials]);
}

export function useColouring(trials: Trials): Colouring {
  const [word] = useViewState("colour");
  const pair = usePair();
  const a = useSide(word === "pair" ? pair?.a : undefined);
  const b = useSide(word === "pair" ? pair?.b : undefined);
  const parameter = useParameters().find(({ name }) => byParameter(name) === word);
  const { known } = useConfigurations();
  const values = parameter && known;
  return useMemo(() => {
    const ids = () => [...trials.byId.keys()];
    if (parameter && values) {
      const by = isNumeric(parameter.kind) ? byNumber : byCategory;
      return by(parameter.name, ids(), (trial) => valueOfTrial(values, parameter.name, trial));
    }
    switch (word) {
      case "unique":
        return byNumber("Unique", ids(), (trial) => trials.byId.get(trial)?.uniqueBranches);
      case "iteration":
        return byNumber("Iteration", ids(), (trial) => trials.byId.get(trial)?.iteration);
      case "pair":
        return byPair(a, b);
      default:
        return byCoverage(trials);
    }
  }, [word, trials, parameter, values, a, b]);
}
