import type { Edit, Parameter } from "../api/types";
import { Field, FormDialog, typed } from "../components/FormDialog";
import { addEdits } from "../edit/draft";
import { formatValue } from "../format/format";
import { useCampaignName } from "../location/useLocation";

/** In the order that lets each rest on those before it. */
function editsFrom(fields: FormData, { name: parameter, domain, default: current }: Parameter): Edit[] {
  const edits: Edit[] = [];
  const added = typed(fields, "add");
  if (added) edits.push({ action: "add", parameter, value: added });
  const value = typed(fields, "default");
  if (value && value !== formatValue(current)) edits.push({ action: "default", parameter, value });
  if (domain.form === "range") {
    const [min, max] = [Number(fields.get("min")), Number(fields.get("max"))];
    if (min !== domain.min || max !== domain.max) edits.push({ action: "range", parameter, min, max });
  }
  const held = typed(fields, "hold");
  if (held) edits.push({ action: "exclude", parameter, value: held });
  return edits;
}

/** The edits that need typing: a range, a new value, or a default that is not listed. */
export function ParameterDialog({ parameter, onClose }: { parameter: Parameter; onClose: () => void }) {
  const campaign = useCampaignName();
  const { name, description, domain } = parameter;
  async function save(fields: FormData) {
    const edits = editsFrom(fields, parameter);
    if (edits.length === 0) return { title: `Nothing changed in ${name}` };
    return addEdits(campaign, edits, typed(fields, "reason"));
  }
  return (
    <FormDialog
      title={name}
      description={description || "Write values as KLEE takes them."}
      submitLabel="Add to draft"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="field-grid">
        {domain.form === "range" && (
          <>
            <Field name="min" label="From" type="number" step="any" defaultValue={domain.min} required />
            <Field name="max" label="To" type="number" step="any" defaultValue={domain.max} required />
          </>
        )}
        <Field
          name="default"
          label="Default"
          defaultValue={formatValue(parameter.default)}
          help="unset leaves the option out."
        />
        <Field name="hold" label="Exclude, and hold at" help="Leave empty to go on tuning it." />
        {domain.form === "values" && <Field name="add" label="Offer another value" />}
      </div>
      <Field name="reason" label="Reason" help="Kept in the history." />
    </FormDialog>
  );
}
