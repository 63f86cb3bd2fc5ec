import { create } from "zustand";

// Daemons behind one proxy share an origin, and differ only in their path.
const storageKey = () => `kleetune.token:${location.pathname}`;

/** Null until there is one, and again once the daemon has refused it. */
export const useToken = create<{ token: string | null }>(() => ({ token: null }));

const useRight = create<{ right?: "watch" | "steer" }>(() => ({}));

export const useReadOnly = () => useRight(({ right }) => right === "watch");

export function rememberToken(given: string) {
  localStorage.setItem(storageKey(), given);
  useToken.setState({ token: given });
}

/** Moves the token out of the address, so that a copied link or a screenshot does not carry it. */
export function takeTokenFromAddress() {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (given) {
    rememberToken(given);
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  } else {
    useToken.setState({ token: localStorage.getItem(storageKey()) });
  }
}
