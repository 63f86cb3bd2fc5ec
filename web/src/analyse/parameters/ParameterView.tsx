import { max } from "d3-array";
import { TriangleAlert } from "lucide-react";
import { memo } from "react";
import type { Schemas } from "../../api/types";
import { SaveChart } from "../../chart/SaveChart";
import { Empty, Loaded } from "../../components/Panel";
import { Term } from "../../components/Term";
import { ParameterActions } from "../../edit/EditActions";
import { formatPercent } from "../../format/format";
import { changeView, useViewState } from "../../location/useLocation";
import { Choose } from "../Choose";
import { Disclosure } from "../Disclosure";
import { MiniBars } from "../MiniBars";
import { scopeInWords, useScope } from "../scope";
import { useCoverageColour } from "../useTrials";
import { View } from "../View";
import { EffectsFigure } from "./EffectsFigure";
import {
  bestValue,
  failingValue,
  formatEffect,
  type Order,
  ordered,
  type ParameterEffect,
  valueBars,
} from "./ranking";
import { useEffects, useHidden, useObjective, useOrder } from "./useEffects";
import { Values } from "./Values";
import "./parameters.css";

type Effects = Schemas["Effects"];

const objectiveNames: Record<Effects["objective"], string> = {
  coverage: "Coverage",
  rarity: "Rare branches",
  "beyond-seed": "Beyond the seed",
};

const orderNames: [Order, string][] = [
  ["effect", "By effect"],
  ["gain", "By gain over default"],
  ["failures", "By failures"],
  ["name", "By name"],
];

const largestEffect = ({ parameters }: Effects) => max(parameters, ({ importance }) => importance) ?? 0;

export function ParameterView() {
  const scope = useScope();
  const query = useEffects();
  const [objective, setObjective] = useObjective();
  const [order, setOrder] = useOrder();
  const [hidden] = useHidden();
  const effects = query.data;
  const objectives = new Set(["coverage", ...(effects?.available_objectives ?? []), objective] as const);
  const figure = () =>
    effects && (
      <EffectsFigure
        title={`${scopeInWords(scope)}: each parameter's effect on ${objectiveNames[objective].toLowerCase()}`}
        parameters={effects.parameters.filter(({ name }) => !hidden.has(name))}
      />
    );
  return (
    <View
      name="parameters"
      note={
        effects?.model.r2 != null && (
          <>
            <Term name="R²" /> {effects.model.r2.toFixed(2)}
          </>
        )
      }
      actions={
        <>
          {objectives.size > 1 && (
            <Choose
              label="Effect on"
              value={objective}
              choices={[...objectives].map((name) => [name, objectiveNames[name]])}
              onChange={setObjective}
            />
          )}
          <Choose label="Order of parameters" value={order} choices={orderNames} onChange={setOrder} />
          <SaveChart fileName={`${scope.campaign}-effects`} chart={figure} />
        </>
      }
    >
      <Loaded query={query}>{(effects) => <Ranking effects={effects} order={order} />}</Loaded>
    </View>
  );
}

function Ranking({ effects, order }: { effects: Effects; order: Order }) {
  const [hidden, setHidden] = useHidden();
  const [open] = useViewState("parameter");
  const [search, setSearch] = useViewState("find");
  const colourOf = useCoverageColour();
  if (effects.parameters.length === 0) return <Empty title="The space has no parameters" />;
  const parameters = ordered(effects.parameters, order).filter(({ name }) =>
    name.toLowerCase().includes(search?.trim().toLowerCase() ?? ""),
  );
  const names = parameters.map(({ name }) => name);
  const show = (names: string[], shown: boolean) =>
    setHidden(shown ? [...hidden].filter((name) => !names.includes(name)) : new Set([...hidden, ...names]));
  return (
    <>
      {effects.model.verdict !== "usable" && (
        <p className="view-notice">
          <TriangleAlert /> {effects.model.summary}
        </p>
      )}
      {effects.circumstances && effects.model.verdict === "usable" && (
        <p className="view-footer">{effects.circumstances.summary}</p>
      )}
      <div className="parameter-row list-head above-list">
        <input
          type="checkbox"
          aria-label="Show all these parameters in the table of trials"
          title="Show in the table of trials"
          checked={names.every((name) => !hidden.has(name))}
          onChange={(event) => show(names, event.target.checked)}
        />
        <input
          type="search"
          aria-label="Find a parameter"
          placeholder="Find a parameter"
          value={search ?? ""}
          onChange={(event) => setSearch(event.target.value || null)}
        />
        <span className="description">Description</span>
        <span title="Trials by value, coloured by coverage. The failed ones are red.">Values</span>
        <Term name="SHAP">Effect</Term>
        <span className="finding">Finding</span>
      </div>
      {parameters.length === 0 && <Empty title={`No parameter's name has “${search}” in it`} />}
      <ul className="scroll">
        {parameters.map((parameter) => (
          <li key={parameter.name} className={parameter.name === open ? "open" : undefined}>
            <div className="parameter-row list-row">
              <input
                type="checkbox"
                aria-label={`Show ${parameter.name} in the table of trials`}
                checked={!hidden.has(parameter.name)}
                onChange={(event) => show([parameter.name], event.target.checked)}
              />
              <Summary
                parameter={parameter}
                open={parameter.name === open}
                scale={largestEffect(effects)}
                colourOf={colourOf}
              />
            </div>
            {parameter.name === open && (
              <Values parameter={parameter} effects={effects} colourOf={colourOf} />
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

interface SummaryProps {
  parameter: ParameterEffect;
  open: boolean;
  scale: number;
  colourOf: (coverage: number) => string;
}

const Summary = memo(function Summary({ parameter, open, scale, colourOf }: SummaryProps) {
  const { name, description, importance, values } = parameter;
  return (
    <>
      <Disclosure
        name={name}
        title={description && `${name}: ${description}`}
        open={open}
        onToggle={() => changeView({ parameter: open ? null : name })}
      />
      <span className="description truncate muted small" title={description}>
        {description}
      </span>
      <MiniBars
        label={`Trials by value of ${name}`}
        slots={values.length}
        bars={valueBars(values, colourOf)}
      />
      <span className="gauge">
        <span className="number">{scale > 0 ? formatEffect(importance, scale) : "–"}</span>
        <span>
          <i style={{ width: `${(100 * importance) / (scale || 1)}%` }} />
        </span>
      </span>
      <Finding parameter={parameter} scale={scale} />
      <ParameterActions parameter={name} />
    </>
  );
});

function Finding({ parameter, scale }: { parameter: ParameterEffect; scale: number }) {
  const [best, failing] = [bestValue(parameter), failingValue(parameter)];
  const badge = (tone: string, value: string, figure: string, title: string) => (
    <span className={`finding badge ${tone}`} title={title}>
      <span className="truncate">{value}</span> {figure}
    </span>
  );
  if (parameter.excluded) return badge("", "excluded", "", "No longer tuned");
  if (best) {
    const gain = formatEffect(best.from_default ?? 0, scale, true);
    return badge("good", best.label, gain, `${best.label} beats the default: ${gain} branches`);
  }
  if (!failing) return <span className="finding" />;
  const rate = formatPercent(failing.failures.rate);
  return badge("danger", failing.label, `✕ ${rate}`, `${rate} of the trials with ${failing.label} failed`);
}
