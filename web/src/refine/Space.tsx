import { Pencil } from "lucide-react";
import { memo, useState } from "react";
import { Control } from "../actions/Control";
import { useDraft } from "../api/queries";
import type { Parameter, Schemas, Value } from "../api/types";
import { Empty, Loaded, Panel } from "../components/Panel";
import { heldValue, isDefault, isRemoved, knownValues } from "../edit/domain";
import { ParameterActions, useEdit, ValueActions } from "../edit/EditActions";
import { formatCount, formatValue } from "../format/format";
import { useViewState } from "../location/useLocation";
import { Focus } from "./Focus";
import { Mutation } from "./Mutation";
import { NewEditMenu, OpenDialog, type SpaceDialog } from "./SpaceDialogs";
import { activationInWords, combinationInWords } from "./words";

export function Space({ campaign }: { campaign: string }) {
  const draft = useDraft(campaign);
  const [filter, setFilter] = useViewState("find");
  const [dialog, setDialog] = useState<SpaceDialog>();
  const tuned = draft.data?.space.parameters.filter(({ excluded }) => !excluded).length;
  return (
    <Panel
      title="Space"
      note={tuned !== undefined && `${formatCount(tuned)} tuned`}
      className="refine-space"
      flush
      actions={
        <>
          <input
            type="search"
            aria-label="Find a parameter"
            placeholder="Find"
            value={filter ?? ""}
            onChange={(event) => setFilter(event.target.value || null)}
          />
          <NewEditMenu open={setDialog} />
        </>
      }
    >
      <Loaded query={draft}>
        {({ space }) => (
          <Listing
            campaign={campaign}
            space={space}
            filter={filter?.trim().toLowerCase() ?? ""}
            open={setDialog}
          />
        )}
      </Loaded>
      {dialog && draft.data && (
        <OpenDialog dialog={dialog} space={draft.data.space} onClose={() => setDialog(undefined)} />
      )}
    </Panel>
  );
}

type Open = (dialog: SpaceDialog) => void;

interface ListingProps {
  campaign: string;
  space: Schemas["Space"];
  filter: string;
  open: Open;
}

function Listing({ campaign, space, filter, open }: ListingProps) {
  const edit = useEdit();
  const matches = (text: string) => text.toLowerCase().includes(filter);
  const parameters = space.parameters.filter(({ name, description }) => matches(`${name} ${description}`));
  const forbidden = space.forbidden.filter((rule) => matches(combinationInWords(rule)));
  const fixed = Object.entries(space.fixed)
    .map(([name, value]) => ({ name, text: `${name}=${formatValue(value)}` }))
    .filter(({ text }) => matches(text));
  if (parameters.length + forbidden.length + fixed.length === 0)
    return <Empty title="No parameter matches" />;
  return (
    <ul className="entries">
      {!filter && (
        <Mutation
          campaign={campaign}
          share={space.mutation ?? "off"}
          chooseShare={() => open({ kind: "mutation" })}
        />
      )}
      {!filter && <Focus campaign={campaign} />}
      {parameters.map((parameter) => (
        <Entry key={parameter.name} parameter={parameter} open={open} />
      ))}
      {forbidden.map((combination) => (
        <li key={combinationInWords(combination)} className="row">
          <span className="badge danger">Forbidden</span>
          <code className="grow">{combinationInWords(combination)}</code>
          <Control className="button small" action={() => edit({ action: "allow", combination })}>
            Allow
          </Control>
        </li>
      ))}
      {fixed.length > 0 && (
        <li className="stack">
          <h3>Given to every trial</h3>
          <div className="row wrap value-chips">
            {fixed.map(({ name, text }) => (
              <span key={name} className="value-chip">
                <code>{text}</code>
                <Control
                  label={`Edit ${name}`}
                  className="small"
                  onClick={() => open({ kind: "fixed", name })}
                >
                  <Pencil />
                </Control>
              </span>
            ))}
          </div>
        </li>
      )}
    </ul>
  );
}

const Entry = memo(function Entry({ parameter, open }: { parameter: Parameter; open: Open }) {
  const { name, description, domain, excluded, repeat, when } = parameter;
  const values = knownValues(parameter);
  const facts = [
    domain.form === "range" && `${domain.min} to ${domain.max}${domain.scale === "log" ? ", log scale" : ""}`,
    repeat && `${repeat.min} to ${repeat.max} times`,
    !values.some((value) => isDefault(parameter, value)) && `default ${formatValue(parameter.default)}`,
  ].filter(Boolean);
  return (
    <li className="stack">
      <div className="row">
        <h3 className="grow">{name}</h3>
        {excluded && <span className="badge accent">Held at {formatValue(heldValue(parameter))}</span>}
        <span className="edit-actions">
          <Control label={`Edit ${name}`} className="small" onClick={() => open({ kind: "parameter", name })}>
            <Pencil />
          </Control>
          <ParameterActions parameter={name} />
        </span>
      </div>
      {description && <p className="muted small">{description}</p>}
      {when && (
        <p className="small">
          Only when <code>{activationInWords(when)}</code>
        </p>
      )}
      {!excluded && (
        <div className="row wrap value-chips">
          {values.map((value) => (
            <ValueChip key={JSON.stringify(value)} parameter={parameter} value={value} />
          ))}
          {facts.length > 0 && <code>{facts.join(" · ")}</code>}
        </div>
      )}
    </li>
  );
});

function ValueChip({ parameter, value }: { parameter: Parameter; value: Value }) {
  return (
    <span className={isRemoved(parameter, value) ? "value-chip removed" : "value-chip"}>
      <code>{formatValue(value)}</code>
      <ValueActions parameter={parameter.name} value={value} />
    </span>
  );
}
