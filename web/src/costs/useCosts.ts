import { useScopedQuery, within } from "../analyse/scope";
import { api, body } from "../api/client";

export const useCosts = () =>
  useScopedQuery({
    key: ["costs"],
    topics: ["analysis"],
    fetch: (scope, signal) => body(api.GET("/api/v1/campaigns/{name}/costs", within(scope, {}, signal))),
  });

export const useRemedies = () =>
  useScopedQuery({
    key: ["remedies"],
    topics: ["analysis", "draft"],
    fetch: (scope, signal) => body(api.GET("/api/v1/campaigns/{name}/remedies", within(scope, {}, signal))),
  });
