// One-click edits, for wherever a parameter or a value is shown. They show the space as the draft leaves it.

import { Ban, Pin, PinOff, RotateCcw, Star } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { useDraft } from "../api/queries";
import type { Edit, Parameter, Value } from "../api/types";
import { typed } from "../components/FormDialog";
import { ChoiceField, Field } from "../components/fields";
import { formatValue, sameValue } from "../format/format";
import { useCampaignName } from "../location/useLocation";
import { defaultUses, isDefault, isRemoved, offeredValues } from "./domain";
import { addEdits } from "./draft";
import { EditDialog } from "./EditDialog";

/** The parameter as the next iteration will have it. */
function useDraftParameter(name: string): Parameter | undefined {
  return useDraft(useCampaignName()).data?.space.parameters.find((parameter) => parameter.name === name);
}

/** The action that adds one edit to the draft. */
export function useEdit() {
  const campaign = useCampaignName();
  return (edit: Edit) => addEdits(campaign, [edit]);
}

/** Exclude, or tune again. */
export function ParameterActions({ parameter }: { parameter: string }) {
  const drafted = useDraftParameter(parameter);
  const edit = useEdit();
  if (!drafted) return null;
  const { excluded } = drafted;
  return (
    <span className="edit-actions">
      <Control
        className={excluded ? "small on" : "small"}
        label={
          excluded
            ? `Tune ${parameter} again`
            : `Exclude ${parameter}: hold it at ${formatValue(drafted.default)}`
        }
        action={() => edit({ action: excluded ? "include" : "exclude", parameter })}
      >
        {excluded ? <PinOff /> : <Pin />}
      </Control>
    </span>
  );
}

/** Set as default, and remove or restore. Of a repeated parameter, only single items can be removed. */
export function ValueActions({ parameter, value }: { parameter: string; value: Value }) {
  const drafted = useDraftParameter(parameter);
  const edit = useEdit();
  const [asking, setAsking] = useState(false);
  if (!drafted) return null;
  const item = Array.isArray(value) && value.length === 1 ? (value[0] ?? null) : value;
  const subject = `${parameter} = ${formatValue(item)}`;
  const removed = isRemoved(drafted, item);
  const already = isDefault(drafted, value);
  const needsNewDefault = !removed && defaultUses(drafted, item);
  const toggle = () => edit({ action: removed ? "add" : "remove", parameter, value: item });
  return (
    <span className="edit-actions">
      <Control
        className={already ? "small on" : "small"}
        label={already ? `${subject} is the default` : `Make ${subject} the default`}
        aria-disabled={already}
        disabled={removed}
        action={already ? undefined : () => edit({ action: "default", parameter, value })}
      >
        <Star />
      </Control>
      <Control
        className={removed ? "small on" : "small"}
        label={`${removed ? "Restore" : "Remove"} ${subject}`}
        disabled={Array.isArray(item)}
        {...(needsNewDefault ? { onClick: () => setAsking(true) } : { action: toggle })}
      >
        {removed ? <RotateCcw /> : <Ban />}
      </Control>
      {asking && <ReplaceDefault parameter={drafted} value={item} onClose={() => setAsking(false)} />}
    </span>
  );
}

function ReplaceDefault({
  parameter,
  value,
  onClose,
}: {
  parameter: Parameter;
  value: Value;
  onClose: () => void;
}) {
  const others = offeredValues(parameter)
    .filter((other) => !sameValue(other, value))
    .map(formatValue);
  const { name } = parameter;
  const needsDefault = defaultUses(parameter, value);
  const field = { name: "default", label: "New default" };
  return (
    <EditDialog
      title={`Remove ${name} = ${formatValue(value)}`}
      description={
        needsDefault
          ? "The default uses this value. Each iteration's baseline trial needs a default, so choose a new one."
          : `Someone has just made ${formatValue(parameter.default)} the default, so no other is needed.`
      }
      submitLabel="Remove"
      onClose={onClose}
      edits={(fields) => [
        ...(needsDefault
          ? [{ action: "default" as const, parameter: name, value: typed(fields, "default") ?? "" }]
          : []),
        { action: "remove", parameter: name, values: [formatValue(value)] },
      ]}
    >
      {needsDefault && others.length > 0 && (
        <ChoiceField {...field} choices={Object.fromEntries(others.map((other) => [other, other]))} />
      )}
      {needsDefault && others.length === 0 && <Field {...field} required />}
    </EditDialog>
  );
}
