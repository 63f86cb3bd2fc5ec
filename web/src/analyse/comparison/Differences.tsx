// Each parameter's two distributions, the most significant difference first.

import { max } from "d3-array";
import { Hint } from "../../components/Hint";
import { ParameterActions, ValueActions } from "../../edit/EditActions";
import { formatP, formatPercent } from "../../format/format";
import { useViewState } from "../../location/useLocation";
import { Disclosure } from "../Disclosure";
import { MiniBars } from "../MiniBars";
import { SelectButton } from "../selection";
import { sides } from "./sides";
import { type Comparison, type Difference, effectSize, headline, shares } from "./wording";

export function Differences({ comparison }: { comparison: Comparison }) {
  const [open, setOpen] = useViewState("difference");
  return (
    <>
      <div className="difference-row list-head above-list">
        <span>Parameter</span>
        <span>Values</span>
        <span className="number">A vs B</span>
        <span>Effect size</span>
        <Hint text="The p-value, adjusted for the number of parameters after Benjamini and Hochberg. Under 0.05, chance is an unlikely cause.">
          <button type="button" className="term number">
            Adj. p
          </button>
        </Hint>
      </div>
      <ul className="scroll" aria-label="Differences in parameters">
        {comparison.parameters.map((difference) => {
          const { name, test } = difference;
          const bins = shares(difference, comparison);
          const most = max(bins, ({ a, b }) => Math.max(a, b)) || 1;
          const said = headline(difference, comparison.a.size, comparison.b.size);
          return (
            <li key={name} className={name === open ? "open" : undefined}>
              <div
                className={test?.significant ? "difference-row list-row" : "difference-row list-row muted"}
              >
                <Disclosure
                  name={name}
                  open={name === open}
                  onToggle={() => setOpen(name === open ? null : name)}
                />
                <MiniBars
                  label={`The two groups' values of ${name}`}
                  slots={bins.length}
                  bars={bins.flatMap((bin, slot) =>
                    sides.map((side, half) => ({
                      left: slot + 0.4 * half,
                      width: 0.4,
                      height: bin[side] / most,
                      colour: `var(--group-${side})`,
                    })),
                  )}
                />
                <span className="headline small">
                  <span className="truncate muted" title={said?.subject}>
                    {said?.subject}
                  </span>
                  {said && `${said.a} vs ${said.b}`}
                </span>
                <span
                  className={test?.significant ? "badge accent" : "small"}
                  title={test ? effectSize(test) : undefined}
                >
                  {test?.magnitude}
                </span>
                <span className="number small">{test ? formatP(test.adjusted_p) : "–"}</span>
                <ParameterActions parameter={name} />
              </div>
              {name === open && <Distributions difference={difference} bins={bins} most={most} />}
            </li>
          );
        })}
      </ul>
    </>
  );
}

interface DistributionsProps {
  difference: Difference;
  bins: ReturnType<typeof shares>;
  most: number;
}

function Distributions({ difference: { name, test }, bins, most }: DistributionsProps) {
  return (
    <div className="row-details">
      <p className="muted small">
        {test
          ? `${effectSize(test)}, p ${formatP(test.p)} before adjustment.`
          : "The trials leave nothing to test."}
      </p>
      <table className="table dense distributions" aria-label={`The two groups' values of ${name}`}>
        <tbody>
          {bins.map(({ condition, label, ...share }) => (
            <tr key={label}>
              <th scope="row">
                <span className="row">
                  <SelectButton
                    choice={{ kind: "parameter", parameter: name, condition }}
                    label={`Select the trials with ${name} = ${label}`}
                  >
                    {label}
                  </SelectButton>
                </span>
              </th>
              {sides.map((side) => (
                <td key={side}>
                  <span className="gauge">
                    <span className="number">{formatPercent(share[side])}</span>
                    <span>
                      <i className={side} style={{ width: `${(100 * share[side]) / most}%` }} />
                    </span>
                  </span>
                </td>
              ))}
              <td className="number">
                {"is" in condition && <ValueActions parameter={name} value={condition.is} />}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
