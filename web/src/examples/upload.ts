// A form's files, as the daemon takes them.

import type { Schemas } from "../api/types";

/** The daemon's limit for one request. Past it, reading the files would only stall the page. */
const mostMebibytes = 128;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}: ${reader.error?.message}`));
    reader.readAsDataURL(file);
  });
}

/** A field in which nothing was chosen gives one file without a name. */
const chosen = (values: Iterable<FormDataEntryValue>) =>
  [...values].filter((value): value is File => value instanceof File && value.name !== "");

export async function uploadOf(fields: FormData): Promise<Schemas["ExampleUpload"]> {
  if (chosen(fields.values()).reduce((sum, { size }) => sum + size, 0) > mostMebibytes * 2 ** 20)
    throw new Error(
      `These files have over ${mostMebibytes} MiB, the limit for one addition. Add them in parts.`,
    );
  const read = (field: string) =>
    Promise.all(
      chosen(fields.getAll(field)).map(async (file) => ({ name: file.name, contents: await base64Of(file) })),
    );
  return {
    args: [],
    args_line: String(fields.get("arguments") ?? ""),
    files: await read("files"),
    stdin: (await read("stdin"))[0] ?? null,
    each: await read("each"),
    ktests: await read("ktests"),
  };
}
