import { api, body } from "../../api/client";
import { useCampaign } from "../../api/queries";
import { useCampaignName, useViewChoice } from "../../location/useLocation";
import { useScopedQuery, within } from "../scope";
import { useTrials } from "../useTrials";

export function useMapStyle() {
  const [method] = useViewChoice("method", ["umap", "tsne", "pca"]);
  const [distance] = useViewChoice("distance", ["jaccard", "cosine", "euclidean"]);
  return { method, distance };
}

/** Undefined until it is known. An import without branch sets gets a map once it is continued. */
export function useHasMap(): boolean | undefined {
  const trials = useTrials().data;
  const status = useCampaign(useCampaignName()).data;
  if (!trials || trials.hasBranchSets) return trials?.hasBranchSets;
  return status && status.plan !== null;
}

export function useMap() {
  const style = useMapStyle();
  return useScopedQuery({
    key: ["map", style],
    topics: ["trials"],
    enabled: useHasMap() === true,
    fetch: (scope, signal) => body(api.GET("/api/v1/campaigns/{name}/map", within(scope, style, signal))),
  });
}

export function useMapIsPending(): boolean {
  const { data, error } = useMap();
  return useHasMap() !== false && !data && !error;
}
