import { create } from "zustand";

export type Theme = "light" | "dark";

const storageKey = "kleetune.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (systemIsDark.matches ? "dark" : "light");
const useThemeStore = create<{ theme: Theme }>(() => ({ theme: "light" }));

function apply() {
  const chosen = localStorage.getItem(storageKey);
  const next = chosen === "light" || chosen === "dark" ? chosen : systemTheme();
  document.documentElement.dataset.theme = next;
  useThemeStore.setState({ theme: next });
}

export function startTheme() {
  apply();
  systemIsDark.addEventListener("change", apply);
}

/** Choosing the system's theme goes back to following the system. */
export function chooseTheme(next: Theme) {
  if (next === systemTheme()) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, next);
  apply();
}

export const useTheme = () => useThemeStore().theme;
