// What a user can tell a study to do.

import { queryClient } from "../api/cache";
import { api, body } from "../api/client";
import { saveReply } from "../api/download";
import { asSentence } from "../api/errors";
import { named } from "../api/queries";
import type { paths } from "../api/schema";
import type { Schemas } from "../api/types";
import { href } from "../location/route";

export const studyHref = (study: string) => href({ page: "studies" }, { study });

async function report(done: string, request: Promise<Schemas["StudyReply"]>) {
  const { name, messages } = await request;
  await queryClient.invalidateQueries({ queryKey: [null, "studies"] });
  return { name, title: `${name}: ${done}`, details: messages.map(asSentence) };
}

export async function submitStudy(request: Schemas["SubmitRequest"]) {
  const notice = await report("submitted", body(api.POST("/api/v1/studies", { body: request })));
  location.assign(studyHref(notice.name));
  return notice;
}

const done = { pause: "paused", resume: "resumed", stop: "stopped" };

export const steerStudy = (name: string, verb: keyof typeof done) =>
  report(done[verb], body(api.POST(`/api/v1/studies/{name}/${verb}`, named(name))));

export const extendStudy = (name: string, change: Schemas["BudgetChange"]) =>
  report(
    "budget changed",
    body(api.PATCH("/api/v1/studies/{name}/budget", { ...named(name), body: change })),
  );

export const scheduleStudy = (name: string, change: Schemas["ScheduleChange"]) =>
  report(
    "schedule changed",
    body(api.PATCH("/api/v1/studies/{name}/schedule", { ...named(name), body: change })),
  );

export async function deleteStudy(name: string) {
  await body(api.DELETE("/api/v1/studies/{name}", named(name)));
  location.assign(href({ page: "studies" }));
  queryClient.removeQueries({ queryKey: [null, "studies"] });
  return { title: `${name}: deleted` };
}

export type StudyFormat =
  paths["/api/v1/studies/{name}/exports/{format}"]["get"]["parameters"]["path"]["format"];

export const saveStudy = (name: string, format: StudyFormat) =>
  saveReply(
    api.GET("/api/v1/studies/{name}/exports/{format}", {
      params: { path: { name, format } },
      parseAs: "blob",
    }),
  );
