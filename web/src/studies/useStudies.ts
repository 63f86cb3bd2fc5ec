// What the daemon knows of studies.

import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";

const polled = { campaign: null, topics: [], pollMilliseconds: 2000 };

export const useStudies = () =>
  useLiveQuery({
    ...polled,
    key: ["studies"],
    fetch: (signal) => body(api.GET("/api/v1/studies", { signal })),
  });

export const useStudy = (name: string) =>
  useLiveQuery({
    ...polled,
    key: ["studies", name],
    fetch: (signal) => body(api.GET("/api/v1/studies/{name}", named(name, signal))),
  });

/** It is asked for again whenever a run has ended. */
export const useStudyReport = ({ name, state, done, failed, total_runs, budget }: Schemas["StudySummary"]) =>
  useLiveQuery({
    campaign: null,
    key: ["study report", name, state, done, failed, total_runs, budget],
    topics: [],
    keepPrevious: true,
    fetch: (signal) => body(api.GET("/api/v1/studies/{name}/report", named(name, signal))),
  });
