// The address's fragment: `#/`, `#/new`, `#/compare`, `#/studies` or `#/campaigns/NAME/PAGE?view-state`. No server sees it, so it needs no
// rewriting under a proxy.

export const campaignPages = ["monitor", "analyse", "gaps", "reach", "costs", "refine"] as const;
export type CampaignPage = (typeof campaignPages)[number];

export type Route =
  { page: "campaigns" | "compare" | "studies" | "new" } | { page: CampaignPage; campaign: string };

/** View state by name. Null takes a name out of the address. */
export type ViewChanges = Record<string, string | null>;

function split(fragment: string): [path: string, query: string] {
  const mark = fragment.indexOf("?");
  return mark < 0 ? [fragment, ""] : [fragment.slice(0, mark), fragment.slice(mark + 1)];
}

export const pathOf = (fragment: string) => split(fragment)[0];

export const viewOf = (fragment: string) => new URLSearchParams(split(fragment)[1]);

export function parseRoute(fragment: string): Route {
  const [, root, name, page] = pathOf(fragment).split("/");
  if (root === "compare" || root === "studies" || root === "new") return { page: root };
  if (root !== "campaigns" || !name) return { page: "campaigns" };
  try {
    return {
      page: campaignPages.find((known) => known === page) ?? "monitor",
      campaign: decodeURIComponent(name),
    };
  } catch {
    return { page: "campaigns" };
  }
}

export function withView(fragment: string, changes: ViewChanges): string {
  const view = viewOf(fragment);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) view.delete(name);
    else view.set(name, value);
  }
  const query = view.toString().replaceAll("%2C", ",");
  return (pathOf(fragment) || "#/") + (query && `?${query}`);
}

export function href(route: Route, view: ViewChanges = {}): string {
  if ("campaign" in route)
    return withView(`#/campaigns/${encodeURIComponent(route.campaign)}/${route.page}`, view);
  return withView(route.page === "campaigns" ? "#/" : `#/${route.page}`, view);
}
