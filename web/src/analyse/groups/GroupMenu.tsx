import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { MenuControl } from "../../actions/Control";
import { api, body } from "../../api/client";
import { FormDialog } from "../../components/FormDialog";
import { Field } from "../../components/fields";
import { Menu } from "../../components/Menu";
import { formatCount, plural } from "../../format/format";
import { ofGroup, type Scope, useScope } from "../scope";
import { selectTrials } from "../selection";
import { deleteGroup, mergeGroups, renameGroup } from "./changes";
import type { Group } from "./pairs";

async function selectComplements(scope: Scope, { id, name }: Group) {
  const found = await body(
    api.GET("/api/v1/campaigns/{name}/groups/{group}/complements", ofGroup(scope, id)),
  );
  const [best] = found;
  if (!best) return { title: `No other trial covers a branch that ${name} lacks` };
  selectTrials(found.map(({ trial }) => trial));
  return {
    title: `Trial ${best.trial} would add most to ${name}: ${plural(best.gain, "branch", "branches")}`,
  };
}

async function selectFewest(scope: Scope, { id, name }: Group) {
  const picks = await body(
    api.GET("/api/v1/campaigns/{name}/groups/{group}/fewest-trials", ofGroup(scope, id)),
  );
  selectTrials(picks.map(({ trial }) => trial));
  return {
    title: `${name} reaches Acc ${formatCount(picks.at(-1)?.acc ?? 0)} with ${plural(picks.length, "trial")}`,
  };
}

export function GroupMenu({ group, groups }: { group: Group; groups: Group[] }) {
  const scope = useScope();
  const [dialog, setDialog] = useState<"rename" | "merge">();
  const close = () => setDialog(undefined);
  const lacksSets = group.figures.acc === null;
  return (
    <>
      <Menu
        trigger={
          <button type="button" className="icon-button small" aria-label={`Actions for ${group.name}`}>
            <Ellipsis />
          </button>
        }
      >
        <MenuControl disabled={lacksSets} onlyReads action={() => selectComplements(scope, group)}>
          Select the trials that would add most
        </MenuControl>
        <MenuControl disabled={lacksSets} onlyReads action={() => selectFewest(scope, group)}>
          Select few trials that reach its Acc
        </MenuControl>
        <MenuControl onSelect={() => setDialog("merge")}>Merge with…</MenuControl>
        <MenuControl disabled={group.built_in} onSelect={() => setDialog("rename")}>
          Rename…
        </MenuControl>
        <MenuControl disabled={group.built_in} action={() => deleteGroup(scope, group)}>
          Delete
        </MenuControl>
      </Menu>
      {dialog === "rename" && (
        <FormDialog
          title={`Rename ${group.name}`}
          description={`Its trials: ${group.description}.`}
          submitLabel="Rename"
          onSubmit={(fields) => renameGroup(scope, group, String(fields.get("name")))}
          onClose={close}
        >
          <Field label="Name" name="name" defaultValue={group.name} required />
        </FormDialog>
      )}
      {dialog === "merge" && (
        <FormDialog
          title={`Merge ${group.name}`}
          description="This makes a new group of the trials that are in any of them. The groups themselves stay."
          submitLabel="Merge"
          onSubmit={(fields) =>
            mergeGroups(scope, [group.id, ...fields.getAll("with").map(String)], String(fields.get("name")))
          }
          onClose={close}
        >
          <div className="stack">
            {groups
              .filter(({ id }) => id !== group.id)
              .map(({ id, name }) => (
                <label key={id} className="row">
                  <input type="checkbox" name="with" value={id} /> {name}
                </label>
              ))}
          </div>
          <Field label="Name, if not theirs joined by +" name="name" />
        </FormDialog>
      )}
    </>
  );
}
