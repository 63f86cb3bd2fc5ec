// What a user can tell a campaign to do. Each resolves, with what to say, once the page shows the result.

import { forgetCampaign, showChange } from "../api/cache";
import { api, body } from "../api/client";
import { saveReply } from "../api/download";
import { asSentence } from "../api/errors";
import { named } from "../api/queries";
import type { paths } from "../api/schema";
import type { Schemas } from "../api/types";
import { href } from "../location/route";

type Reply = Schemas["CampaignReply"];

/** Says `done` only if something was, and otherwise `undone`. */
async function report(done: string, request: Promise<Reply>, undone = "nothing changed") {
  const { name, messages, changed } = await request;
  await showChange(name, "status", "draft");
  return { name, title: `${name}: ${changed ? done : undone}`, details: messages.map(asSentence) };
}

export const submit = (request: Schemas["SubmitRequest"]) =>
  report("submitted", body(api.POST("/api/v1/campaigns", { body: request })));

export const createCampaign = (text: string) =>
  report("created", body(api.POST("/api/v1/campaign-files", { body: { text } })));

export const importFiles = (request: Schemas["ImportRequest"]) =>
  report("imported", body(api.POST("/api/v1/imports", { body: request })));

export const pause = (name: string) =>
  report("paused", body(api.POST("/api/v1/campaigns/{name}/pause", named(name))), "already paused");

export async function resume(name: string) {
  const reply = await body(api.POST("/api/v1/campaigns/{name}/resume", named(name)));
  if (reply.state !== "finished" && reply.state !== "paused")
    return report("resumed", Promise.resolve(reply), "already under way");
  const messages = [reply.reason ?? [], reply.messages].flat();
  return report("", Promise.resolve({ ...reply, changed: false, messages }), "not resumed");
}

export const stop = (name: string) =>
  report("stopped", body(api.POST("/api/v1/campaigns/{name}/stop", named(name))), "already ended");

export async function cloneCampaign(name: string, request: Schemas["CloneRequest"]) {
  const reply = body(api.POST("/api/v1/campaigns/{name}/clones", { ...named(name), body: request }));
  const notice = await report(`cloned from ${name}`, reply);
  location.assign(href({ page: request.start ? "monitor" : "refine", campaign: notice.name }));
  return notice;
}

export async function deleteCampaign(name: string) {
  await body(api.DELETE("/api/v1/campaigns/{name}", named(name)));
  location.assign(href({ page: "campaigns" }));
  forgetCampaign(name);
  await showChange(name, "status");
  return { title: `${name}: deleted` };
}

export async function backUp(file: string) {
  await body(api.POST("/api/v1/backups", { body: { file } }));
  return { title: `Backed up to ${file}` };
}

export const changeBudget = (name: string, change: Schemas["BudgetChange"]) =>
  report(
    "budget changed",
    body(api.PATCH("/api/v1/campaigns/{name}/budget", { ...named(name), body: change })),
  );

export const changeSchedule = (name: string, change: Schemas["ScheduleChange"]) =>
  report(
    "schedule changed",
    body(api.PATCH("/api/v1/campaigns/{name}/schedule", { ...named(name), body: change })),
  );

export async function startNextIteration(name: string, request: Schemas["NextRequest"]) {
  const reply = body(api.POST("/api/v1/campaigns/{name}/next", { ...named(name), body: request }));
  try {
    return await report("on to the next iteration", reply);
  } catch (error) {
    // The usual refusal is that someone else has changed the draft.
    await showChange(name, "draft");
    throw error;
  }
}

export type ExportFormat =
  paths["/api/v1/campaigns/{name}/exports/{format}"]["get"]["parameters"]["path"]["format"];

export const saveExport = (name: string, format: ExportFormat) =>
  saveReply(
    api.GET("/api/v1/campaigns/{name}/exports/{format}", {
      params: { path: { name, format } },
      parseAs: "blob",
    }),
  );
