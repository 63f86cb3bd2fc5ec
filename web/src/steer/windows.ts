// A schedule's windows as one text, so that they can be a field like any other.

import type { Schemas } from "../api/types";

type Window = Schemas["Window"];

const separator = " → ";

export const windowsAsText = (windows: Window[]) =>
  windows.map(({ from, until }) => from + separator + until).join("\n");

export const windowsIn = (text: string): Window[] =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [from = "", until = ""] = line.split(separator);
      return { from, until };
    });
