import type { Parameter, Schemas } from "../api/types";
import { Field, LinesField } from "../components/fields";
import { TheirChanges, useSharedFields } from "../components/sharedFields";
import { heldValue, offeredValues } from "../edit/domain";
import { EditDialog } from "../edit/EditDialog";
import { formatValue } from "../format/format";
import { linesOf } from "../format/lines";
import { conditionLines, conditionsHelp } from "./words";

const labels = {
  min: "From",
  max: "To",
  values: "Values",
  default: "Default",
  held: "Exclude, and hold at",
  when: "Only when",
};

function fieldsOf(parameter: Parameter): Record<keyof typeof labels, string> {
  const { domain, excluded } = parameter;
  return {
    min: domain.form === "range" ? String(domain.min) : "",
    max: domain.form === "range" ? String(domain.max) : "",
    values: offeredValues(parameter).map(formatValue).join("\n"),
    default: formatValue(parameter.default),
    held: excluded ? formatValue(heldValue(parameter)) : "",
    when: conditionLines(parameter.when).join("\n"),
  };
}

/** `parameter` must be the draft's as it is now, and not as it was when the dialog opened. */
export function ParameterDialog({ parameter, onClose }: { parameter: Parameter; onClose: () => void }) {
  const { name, description, domain } = parameter;
  const current = fieldsOf(parameter);
  const { bind, edited, theirs, text } = useSharedFields(current);
  const entry = (field: keyof typeof labels) => ({ label: labels[field], ...bind(field) });

  /** In the order that lets each rest on those before it. */
  function edits() {
    const all: Schemas["TypedEdit"][] = [];
    const [offered, wanted] = [linesOf(current.values), linesOf(text("values"))];
    const added = wanted.filter((value) => !offered.includes(value));
    const removed = offered.filter((value) => !wanted.includes(value));
    if (added.length > 0) all.push({ action: "add", parameter: name, values: added });
    if (edited.includes("min") || edited.includes("max"))
      all.push({ action: "range", parameter: name, min: text("min"), max: text("max") });
    if (edited.includes("default")) all.push({ action: "default", parameter: name, value: text("default") });
    if (removed.length > 0) all.push({ action: "remove", parameter: name, values: removed });
    if (edited.includes("held"))
      all.push(
        text("held")
          ? { action: "exclude", parameter: name, value: text("held") }
          : { action: "include", parameter: name },
      );
    if (edited.includes("when"))
      all.push({
        action: "when",
        parameter: parameter.element_of ?? name,
        conditions: linesOf(text("when")),
      });
    return all;
  }
  return (
    <EditDialog
      title={name}
      description={description || "Write values as KLEE takes them."}
      edits={edits}
      onClose={onClose}
    >
      {domain.form === "values" && (
        <LinesField
          {...entry("values")}
          rows={5}
          help="One on each line. Add lines or delete them."
          required
        />
      )}
      <div className="field-grid">
        {domain.form === "range" && (
          <>
            <Field {...entry("min")} required />
            <Field {...entry("max")} required />
          </>
        )}
        <Field {...entry("default")} help="`unset` leaves the option out." required />
        <Field {...entry("held")} help="Leave empty to tune it." />
      </div>
      <LinesField {...entry("when")} rows={2} help={conditionsHelp} />
      <TheirChanges changes={theirs} labels={labels} />
    </EditDialog>
  );
}
