// An opened parameter: what each of its values does.

import { max } from "d3-array";
import { useEffect, useRef } from "react";
import type { Schemas } from "../../api/types";
import { Term } from "../../components/Term";
import { ValueActions } from "../../edit/EditActions";
import { formatCount, formatPercent, formatValue } from "../../format/format";
import { byParameter } from "../coverage/useColouring";
import { MiniBars } from "../MiniBars";
import { SelectButton } from "../selection";
import { showIn } from "../View";
import { coverageBars, formatEffect, type ParameterEffect, type ValueEffect } from "./ranking";

interface Props {
  parameter: ParameterEffect;
  effects: Schemas["Effects"];
  colourOf: (coverage: number) => string;
}

export function Values({ parameter, effects, colourOf }: Props) {
  const { name, values, repeats } = parameter;
  const details = useRef<HTMLDivElement>(null);
  // New browsers return a promise from scrollIntoView, which React would take for a clean-up.
  useEffect(() => {
    details.current?.parentElement?.scrollIntoView({ block: "nearest" });
  }, []);
  // Where no trial had the default, effects can only be measured from the mean trial.
  const fromDefault = values.some((value) => value.from_default !== null);
  const effectOf = (value: ValueEffect) => (fromDefault ? value.from_default : value.effect);
  const scale = max([...values, ...repeats], (value) => Math.abs(effectOf(value) ?? 0)) ?? 0;
  const row = (value: ValueEffect, label: string) => {
    const { condition, failures } = value;
    const effect = effectOf(value);
    return (
      <tr key={label}>
        <th scope="row">
          <span className={condition && !value.offered && !value.is_default ? "row retired" : "row"}>
            {condition ? (
              <SelectButton
                choice={{ kind: "parameter", parameter: name, condition }}
                label={`Select the trials with ${name} = ${label}`}
              >
                {label}
              </SelectButton>
            ) : (
              <span className="truncate">{label}</span>
            )}
            {value.is_default && <span className="badge">default</span>}
            {value.beats_default && <span className="badge good">better</span>}
          </span>
        </th>
        <td className="number">{formatCount(value.trials)}</td>
        <td>
          <span className="row value-coverage">
            <MiniBars
              label={`Coverage of the trials with ${label}`}
              slots={value.histogram.length + 1}
              bars={coverageBars(value, effects.histogram_step, colourOf)}
            />
            <span className="number">{formatCount(value.mean_coverage)}</span>
          </span>
        </td>
        <td className="number">{effect === null ? "–" : <Effect effect={effect} scale={scale} />}</td>
        <td
          className={failures.failed > 0 ? "number" : "number muted"}
          title={`${failures.failed} of ${failures.trials}; 95% interval ${formatPercent(failures.low)} to ${formatPercent(failures.high)}`}
        >
          {formatPercent(failures.rate)}
        </td>
        <td>{condition && <Edits parameter={name} value={value} />}</td>
      </tr>
    );
  };
  return (
    <div className="row-details" ref={details}>
      <p className="muted small">
        {parameter.description} Default: {formatValue(parameter.default)}.{" "}
        <button type="button" className="link" onClick={() => showIn("map", { colour: byParameter(name) })}>
          Colour the map by it
        </button>
      </p>
      <table className="table dense values" aria-label={`Values of ${name}`}>
        <thead>
          <tr>
            <th>Value</th>
            <th className="number">Trials</th>
            <th className="number">Mean coverage</th>
            <th className="number">
              <Term name="SHAP">{fromDefault ? "vs default" : "vs mean"}</Term>
            </th>
            <th className="number">Failed</th>
            <th>
              <span className="visually-hidden">Edits</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {values.map((value) => row(value, value.label))}
          {repeats.map((value) => row(value, value.label))}
        </tbody>
      </table>
    </div>
  );
}

function Effect({ effect, scale }: { effect: number; scale: number }) {
  const reach = (50 * Math.abs(effect)) / (scale || 1);
  return (
    <span className="gauge two-sided">
      <span>
        <i
          className={effect < 0 ? "loss" : "gain"}
          style={{ width: `${reach}%`, marginLeft: `${effect < 0 ? 50 - reach : 50}%` }}
        />
      </span>
      <span className="number">{formatEffect(effect, scale, true)}</span>
    </span>
  );
}

/** Removing a range's median would not remove the range, so a range can only give the default. */
function Edits({ parameter, value }: { parameter: string; value: ValueEffect }) {
  const isRange = value.condition !== null && "between" in value.condition;
  return (
    <span className={isRange ? "default-only" : undefined}>
      <ValueActions parameter={parameter} value={value.typical} />
    </span>
  );
}
