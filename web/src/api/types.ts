import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Campaign = Schemas["CampaignStatus"];
export type Edit = Schemas["Edit"];
export type Parameter = Schemas["Parameter"];
export type Progress = Schemas["Progress"];
export type Trial = Schemas["TrialSummary"];

/** What a parameter is set to. It is a scalar or a list of them, or null to leave the option out. */
export type Value = Extract<Edit, { action: "remove" }>["value"];
