// Which token this tab uses, and what it allows.
//
// A token from a link belongs to its tab until the daemon has said what it is. It is then kept for the whole
// browser under its right, so that neither a read-only link nor an outdated one replaces the owner's token.

import { create } from "zustand";
import type { Schemas } from "./types";

type Right = Schemas["Right"];

// Daemons behind one proxy share an origin, and differ only in their path.
const keys = {
  tab: `kleetune.token:${location.pathname}`,
  steer: `kleetune.token:${location.pathname}`,
  watch: `kleetune.read-only-token:${location.pathname}`,
};

/** The token is null while there is none that the daemon has not refused. The right is known a little later. */
export const useToken = create<{ token: string | null; right?: Right }>(() => ({ token: null }));

export const useReadOnly = () => useToken(({ right }) => right === "watch");

const refused = new Set<string>();
const isUsable = (token: string | null) => token !== null && !refused.has(token);

function chooseToken() {
  const known = [
    sessionStorage.getItem(keys.tab),
    ...[keys.steer, keys.watch].map((key) => localStorage.getItem(key)),
  ];
  const token = known.find(isUsable) ?? null;
  if (token !== useToken.getState().token) useToken.setState({ token, right: undefined });
}

export function tryToken(given: string) {
  refused.delete(given);
  sessionStorage.setItem(keys.tab, given);
  chooseToken();
}

export function acceptToken(token: string, right: Right) {
  if (token !== useToken.getState().token) return;
  localStorage.setItem(keys[right], token);
  useToken.setState({ right });
}

export function refuseToken(token: string) {
  refused.add(token);
  chooseToken();
}

/** Whether this browser has a token with full access, besides the one in use. */
export function hasOwnersToken(): boolean {
  const owners = localStorage.getItem(keys.steer);
  return isUsable(owners) && owners !== useToken.getState().token;
}

export function returnToOwnersToken() {
  sessionStorage.removeItem(keys.tab);
  chooseToken();
}

/** Moves the token out of the address, so that a copied link or a screenshot does not carry it. */
export function takeTokenFromAddress() {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (!given) return chooseToken();
  tryToken(given);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
