// What a parameter offers, as far as the controls need to know. The daemon has the last word.

import type { Parameter, Value } from "../api/types";
import { sameValue } from "../format/format";

export const isRemoved = (parameter: Parameter, value: Value) =>
  parameter.removed?.some((removed) => sameValue(removed, value)) ?? false;

/** Whether the default is this value, or a list with this value in it. */
export function defaultUses({ default: current }: Parameter, value: Value): boolean {
  return (
    sameValue(current, value) || (Array.isArray(current) && current.some((item) => sameValue(item, value)))
  );
}

export const isDefault = ({ default: current }: Parameter, value: Value) =>
  sameValue(current, value) ||
  (Array.isArray(current) && current.length === 1 && sameValue(current[0], value));

/** The listed values that trials may still use. A range lists none. */
export function offeredValues(parameter: Parameter): Value[] {
  const { domain } = parameter;
  return domain.form === "values" ? domain.values.filter((value) => !isRemoved(parameter, value)) : [];
}

/** The listed values in their order, removed or not, and then any that were removed from a range. */
export function knownValues({ domain, removed = [] }: Parameter): Value[] {
  const listed = domain.form === "values" ? domain.values : [];
  return [...listed, ...removed.filter((value) => !listed.some((other) => sameValue(other, value)))];
}

/** What an excluded parameter is held at. */
export const heldValue = ({ excluded, default: current }: Parameter) =>
  excluded?.at === "value" ? excluded.value : current;
