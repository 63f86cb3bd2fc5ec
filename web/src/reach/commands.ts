import { showChange } from "../api/cache";
import { api, body } from "../api/client";
import { saveFile } from "../api/download";
import { named } from "../api/queries";
import type { Schemas } from "../api/types";
import { href } from "../location/route";

export async function showSearch(campaign: string, number: number) {
  await showChange(campaign, "trials");
  location.assign(href({ page: "reach", campaign }, { search: String(number) }));
  return { title: `${campaign}: search ${number} started` };
}

export async function startSearch(campaign: string, request: Schemas["SearchRequest"]) {
  const { number } = await body(
    api.POST("/api/v1/campaigns/{name}/searches", { ...named(campaign), body: request }),
  );
  return showSearch(campaign, number);
}

export async function stopSearch(name: string, number: number) {
  await body(
    api.POST("/api/v1/campaigns/{name}/searches/{number}/stop", { params: { path: { name, number } } }),
  );
  await showChange(name, "trials");
  return { title: `${name}: search ${number} stopped` };
}

export async function saveSarif(name: string, number: number) {
  const request = { params: { path: { name, number } }, parseAs: "blob" } as const;
  const fileName = `${name}-search-${number}.sarif`;
  saveFile(await body(api.GET("/api/v1/campaigns/{name}/searches/{number}/sarif", request)), fileName);
  return { title: `Saved ${fileName}` };
}
