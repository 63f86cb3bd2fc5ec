// Every button and menu item that acts, or opens a dialog that does. Read-only access disables them here.

import type { ComponentProps } from "react";
import { useReadOnly } from "../api/token";
import { IconButton } from "../components/Hint";
import { MenuItem } from "../components/Menu";
import { type Action, perform } from "../components/toasts";
import { useAction } from "./useAction";

interface Acting {
  /** What it does. One that opens a dialog or submits a form has none. */
  action?: Action;
  /** It changes nothing in the daemon, so read-only access is enough. */
  onlyReads?: boolean;
  disabled?: boolean;
}

function useAvailability({ onlyReads, disabled }: Acting) {
  const refused = useReadOnly() && !onlyReads;
  return refused ? { disabled: true, title: "Read-only access cannot do this" } : { disabled };
}

interface ControlProps extends Acting, ComponentProps<"button"> {
  /** The name of a button that shows only an icon. */
  label?: string;
}

export function Control({ action, onlyReads, disabled, label, ...rest }: ControlProps) {
  const { run, busy } = useAction(async () => (action ? action() : null), { rests: true });
  const props = {
    ...(action && { onClick: () => run() }),
    ...rest,
    // Unlike `disabled`, this keeps the keyboard's focus.
    ...(busy && { "aria-disabled": true }),
    ...useAvailability({ onlyReads, disabled }),
  };
  return label ? <IconButton label={label} {...props} /> : <button type="button" {...props} />;
}

export function MenuControl({
  action,
  onlyReads,
  disabled,
  ...rest
}: Acting & ComponentProps<typeof MenuItem>) {
  return (
    <MenuItem
      onSelect={action && (() => perform(action))}
      {...rest}
      {...useAvailability({ onlyReads, disabled })}
    />
  );
}
