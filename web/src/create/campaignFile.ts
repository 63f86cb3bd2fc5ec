// The campaign file that the form stands for. The daemon judges it.

import { linesOf } from "../format/lines";
import { windowsIn } from "../steer/windows";

export const emptyForm = {
  name: "",
  repeats: "",
  bitcode: "",
  binary: "",
  args: "",
  files: "",
  env: "",
  klee: "",
  include: "",
  exclude: "",
  space: "",
  space_file: "",
  unknown_options: "",
  tuner: "frontier",
  command: "",
  seed: "",
  iterations: "3",
  trials_per_iteration: "100",
  trial_time: "30s",
  total_time: "",
  cpu_time: "",
  plateau: "",
  workers: "",
  memory: "6GiB",
  mode: "wait",
  timeout: "",
  on_timeout: "continue",
  start: "",
  stop: "",
  time_zone: "",
  priority: "",
  windows: "",
  every: "",
};

export type Form = typeof emptyForm;
export type FormField = keyof Form;

export interface Line {
  text: string;
  /** The field that it comes from. */
  field?: FormField;
}

/** JSON's escapes are all TOML's too, and TOML asks for one more. */
const quoted = (text: string) => JSON.stringify(text).replaceAll("\x7f", "\\u007f");
const integer = (text: string) => (/^-?\d+$/.test(text) ? String(BigInt(text)) : quoted(text));
const list = (text: string) => `[${linesOf(text).map(quoted).join(", ")}]`;

function variables(text: string) {
  const pairs = linesOf(text).map((line) => {
    const [name = "", ...value] = line.split("=");
    return `${quoted(name)} = ${quoted(value.join("="))}`;
  });
  return `{ ${pairs.join(", ")} }`;
}

function windows(text: string) {
  const tables = windowsIn(text).map(
    ({ from, until }) => `{ from = ${quoted(from)}, until = ${quoted(until)} }`,
  );
  return `[${tables.join(", ")}]`;
}

/** An empty field is left out, so that the daemon's default applies. `ownSpace` is what the target needs, if not a preset. */
export function campaignFile(form: Form, ownSpace?: string | null): Line[] {
  const entry = (field: FormField, write = quoted, key: string = field): Line[] => {
    const value = form[field].trim();
    return value ? [{ field, text: `${key} = ${write(value)}` }] : [];
  };
  const table = (name: string, ...entries: (Line[] | false)[]): Line[] => {
    const lines = entries.flatMap((lines) => lines || []);
    return lines.length > 0 ? [{ text: "" }, { text: `[${name}]` }, ...lines] : [];
  };
  const hasFile = form.space === "file";
  const waits = form.mode === "wait";
  const isTimed = Boolean(form.start || form.stop || form.windows || (form.repeats && form.every));
  return [
    ...entry("name"),
    ...entry("repeats", integer),
    ...table(
      "target",
      entry("bitcode"),
      entry("binary"),
      entry("args", list),
      entry("files", list),
      entry("env", variables),
    ),
    ...table("coverage", entry("include", list), entry("exclude", list)),
    ...table("engine", entry("klee")),
    ...table(
      "space",
      hasFile ? entry("space_file", quoted, "file") : entry("space", quoted, "preset"),
      hasFile && entry("unknown_options", () => "true", "drop_unknown_options"),
    ),
    ...table(
      "tuner",
      entry("tuner", quoted, "kind"),
      form.tuner === "external" && entry("command", list),
      entry("seed", integer),
    ),
    ...table(
      "budget",
      entry("trial_time"),
      entry("trials_per_iteration", integer),
      entry("iterations", integer),
      entry("total_time"),
      entry("cpu_time"),
      entry("plateau"),
      entry("workers", integer),
      entry("memory"),
    ),
    ...table(
      "review",
      entry("mode"),
      waits && entry("timeout"),
      waits && form.timeout !== "" && entry("on_timeout"),
    ),
    ...table(
      "schedule",
      isTimed && entry("time_zone"),
      entry("start"),
      entry("stop"),
      entry("windows", windows),
      form.repeats !== "" && entry("every"),
      entry("priority", integer),
    ),
    ...(form.space === "" && ownSpace
      ? ownSpace
          .trimEnd()
          .split("\n")
          .map((text) => ({ text }))
      : []),
  ];
}

export const textOf = (lines: Line[]) => `${lines.map(({ text }) => text).join("\n")}\n`;

/** A name for the campaign of a program at this path. */
export const nameFor = (path: string) =>
  (path.split("/").at(-1) ?? "")
    .replace(/\.bc$/, "")
    .replace(/[^\w.]/g, "-")
    .replace(/^[-_.]+/, "");
