import { api, body } from "../../api/client";
import { useCampaign } from "../../api/queries";
import { useCampaignName, useViewChoice } from "../../location/useLocation";
import { useScopedQuery, within } from "../scope";

export function useMapStyle() {
  const [method] = useViewChoice("method", ["umap", "tsne", "pca"]);
  const [distance] = useViewChoice("distance", ["jaccard", "cosine", "euclidean"]);
  return { method, distance };
}

/** Undefined until it is known. An import without branch sets gets a map once it is continued. */
export const useHasMap = () => useCampaign(useCampaignName()).data?.has_branch_sets;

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
