import { FormDialog, typed } from "../components/FormDialog";
import { Field, LinesField } from "../components/fields";
import { startSearch } from "./commands";

/** The daemon's limit. Past it, reading the file would only stall the page. */
const mostMebibytes = 32;

async function sarifIn(fields: FormData) {
  const file = fields.get("sarif");
  if (!(file instanceof File) || file.name === "") return null;
  if (file.size > mostMebibytes * 2 ** 20)
    throw new Error(`${file.name} is larger than the limit of ${mostMebibytes} MiB.`);
  return file.text();
}

export function SearchDialog({ campaign, onClose }: { campaign: string; onClose: () => void }) {
  const start = async (fields: FormData) =>
    startSearch(campaign, {
      lines: (typed(fields, "lines") ?? "").split("\n").filter((line) => line.trim() !== ""),
      sarif: await sarifIn(fields),
      from: typed(fields, "from") ?? null,
      // The daemon reads the unit.
      time: typed(fields, "time") as unknown as number,
      depth: Number(typed(fields, "depth")),
    });
  return (
    <FormDialog
      title="Reach lines"
      description="It looks in the campaign's tests first, and then runs KLEE toward each line. Its runs take the campaign's workers before the trials do."
      submitLabel="Start"
      onSubmit={start}
      onClose={onClose}
    >
      <LinesField label="Lines" help="One on each line, such as `compile.c:612`." name="lines" rows={4} />
      <Field label="Warnings" help="A SARIF file of GCC, clang or CodeQL." name="sarif" type="file" />
      <Field
        label="Start at the function"
        help="Its parameters and global variables become symbolic. Leave it empty for `main`."
        name="from"
      />
      <Field label="Time for all lines" name="time" defaultValue="5m" required />
      <Field
        label="Pointer depth"
        help="How many pointers are followed from a function's variables, at least."
        name="depth"
        type="number"
        min={1}
        max={32}
        defaultValue={3}
        required
      />
    </FormDialog>
  );
}
