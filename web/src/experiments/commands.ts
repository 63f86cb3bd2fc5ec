import { showChange } from "../api/cache";
import { api, body } from "../api/client";
import { named } from "../api/queries";
import type { Schemas } from "../api/types";

export async function startExperiment(campaign: string, request: Schemas["ExperimentRequest"]) {
  const { number } = await body(
    api.POST("/api/v1/campaigns/{name}/experiments", { ...named(campaign), body: request }),
  );
  await showChange(campaign, "analysis", "status");
  return { title: `${campaign}: experiment ${number} started` };
}

export async function deleteExperiment(name: string, number: number) {
  await body(
    api.DELETE("/api/v1/campaigns/{name}/experiments/{number}", { params: { path: { name, number } } }),
  );
  await showChange(name, "analysis", "status");
  return { title: `${name}: experiment ${number} deleted` };
}
