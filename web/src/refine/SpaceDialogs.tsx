// The dialogs of the Space panel. They show the draft as it is now, even while the panel holds still.

import { ChevronDown } from "lucide-react";
import { MenuControl } from "../actions/Control";
import type { Schemas } from "../api/types";
import { FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { Menu } from "../components/Menu";
import { EditDialog } from "../edit/EditDialog";
import { AddParameterDialog } from "./AddParameterDialog";
import { FixDialog, FixedOptionDialog } from "./FixDialog";
import { ForbidDialog } from "./ForbidDialog";
import { MutationDialog } from "./Mutation";
import { ParameterDialog } from "./ParameterDialog";

const newEdits = {
  add: "Add a parameter…",
  forbid: "Forbid a combination…",
  fix: "Fix a value…",
  focus: "Focus on code…",
};

export type SpaceDialog =
  { kind: keyof typeof newEdits | "mutation" } | { kind: "parameter" | "fixed"; name: string };

export function NewEditMenu({ open }: { open: (dialog: SpaceDialog) => void }) {
  return (
    <Menu
      trigger={
        <button type="button" className="button small">
          New edit <ChevronDown />
        </button>
      }
    >
      {Object.entries(newEdits).map(([kind, words]) => (
        <MenuControl key={kind} onSelect={() => open({ kind: kind as keyof typeof newEdits })}>
          {words}
        </MenuControl>
      ))}
    </Menu>
  );
}

interface Props {
  dialog: SpaceDialog;
  space: Schemas["Space"];
  onClose: () => void;
}

export function OpenDialog({ dialog, space, onClose }: Props) {
  switch (dialog.kind) {
    case "add":
      return <AddParameterDialog onClose={onClose} />;
    case "forbid":
      return <ForbidDialog parameters={space.parameters} onClose={onClose} />;
    case "fix":
      return <FixDialog space={space} onClose={onClose} />;
    case "focus":
      return <FocusDialog onClose={onClose} />;
    case "mutation":
      return <MutationDialog share={space.mutation ?? "off"} onClose={onClose} />;
    case "fixed":
      return <FixedOptionDialog option={dialog.name} space={space} onClose={onClose} />;
    case "parameter": {
      const parameter = space.parameters.find(({ name }) => name === dialog.name);
      return parameter ? (
        <ParameterDialog parameter={parameter} onClose={onClose} />
      ) : (
        <FormDialog
          title={dialog.name}
          description="Someone else has taken this parameter out of the draft."
          submitLabel="Close"
          onSubmit={async () => null}
          onClose={onClose}
        />
      );
    }
  }
}

function FocusDialog({ onClose }: { onClose: () => void }) {
  return (
    <EditDialog
      title="Focus on code"
      description="The tuner favours trials that reach it."
      edits={(fields) => [{ action: "focus", place: typed(fields, "place") ?? "" }]}
      onClose={onClose}
    >
      <Field name="place" label="File, file:line or function" required />
    </EditDialog>
  );
}
