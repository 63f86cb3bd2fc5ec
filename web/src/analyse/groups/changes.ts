// What the user can do to groups. Each change is shown before its promise settles.

import { showChange } from "../../api/cache";
import { api, body } from "../../api/client";
import type { Schemas } from "../../api/types";
import type { Notice } from "../../components/toasts";
import { plural } from "../../format/format";
import { viewOf } from "../../location/route";
import { changeView } from "../../location/useLocation";
import { formatChoice } from "../choice";
import { ofGroup, type Scope, within } from "../scope";
import { type Group, type Pair, pairWith } from "./pairs";

async function change<T>(scope: Scope, reply: Parameters<typeof body<T>>[0]): Promise<T> {
  const result = await body(reply);
  await showChange(scope.campaign, "groups");
  return result;
}

const addGroup = (scope: Scope, rule: Schemas["GroupRule"], name: string) =>
  change(
    scope,
    api.POST("/api/v1/campaigns/{name}/groups", {
      ...within(scope, {}),
      body: { rule, name: name.trim() || null },
    }),
  );

/** A group belongs to the whole campaign, though the page may count only one iteration's part of it. */
function made({ iteration }: Scope, { name, figures, rule }: Group): Notice {
  const size = rule.kind === "trials" ? rule.trials.length : undefined;
  if (!iteration) return { title: `Made the group ${name}, of ${plural(figures.size, "trial")}` };
  return {
    title: `Made the group ${name}${size === undefined ? "" : `, of ${plural(size, "trial")}`}`,
    details: [`The views show iteration ${iteration}, where it has ${plural(figures.size, "trial")}.`],
  };
}

/** Saves the selection and compares it. The selection is then spent, so the map is clear for the next. */
export async function makeGroup(
  scope: Scope,
  rule: Schemas["GroupRule"],
  name: string,
  pair: Pair | undefined,
) {
  const group = await addGroup(scope, rule, name);
  changeView({ ...pairWith(group.id, pair), select: null, rows: null }, "push");
  return made(scope, group);
}

export async function findClusters(scope: Scope, count: number | null) {
  const request = { ...within(scope, {}), body: { count } };
  const clusters = await change(scope, api.POST("/api/v1/campaigns/{name}/groups/clusters", request));
  const [a, b] = clusters;
  if (a && b) changeView({ a: a.id, b: b.id }, "push");
  return {
    title: `Made ${plural(clusters.length, "group")}`,
    details: [clusters.map(({ name }) => name).join(", ")],
  };
}

export async function mergeGroups(scope: Scope, groups: string[], name: string) {
  const request = { ...within(scope, {}), body: { groups, name: name.trim() || null } };
  return made(scope, await change(scope, api.POST("/api/v1/campaigns/{name}/groups/merge", request)));
}

export async function renameGroup(scope: Scope, group: Group, name: string) {
  const request = { ...ofGroup(scope, group.id), body: { name } };
  const renamed = await change(scope, api.PATCH("/api/v1/campaigns/{name}/groups/{group}", request));
  return {
    title:
      renamed.name === group.name
        ? `${group.name} keeps its name`
        : `Renamed ${group.name} to ${renamed.name}`,
  };
}

export async function deleteGroup(scope: Scope, { id, name, rule }: Group): Promise<Notice> {
  // The views let go of it first, or they would ask about a group that is gone.
  const mentions = Object.entries({ a: id, b: id, select: formatChoice({ kind: "group", group: id }) });
  const view = viewOf(location.hash);
  changeView(
    Object.fromEntries(mentions.filter(([key, word]) => view.get(key) === word).map(([key]) => [key, null])),
  );
  await change(scope, api.DELETE("/api/v1/campaigns/{name}/groups/{group}", ofGroup(scope, id)));
  return {
    title: `Deleted ${name}`,
    action: { label: "Undo", run: async () => made(scope, await addGroup(scope, rule, name)) },
  };
}
