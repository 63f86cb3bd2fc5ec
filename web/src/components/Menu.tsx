import { Square, SquareCheck } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface Props {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}

/** A menu closes after the dialog that it opens has taken the focus. */
function leaveFocusInDialog(event: Event) {
  if (document.activeElement?.closest(".dialog")) event.preventDefault();
}

export function Menu({ trigger, align = "end", children }: Props) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu"
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={leaveFocusInDialog}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export const MenuItem = (props: DropdownMenu.DropdownMenuItemProps) => (
  <DropdownMenu.Item className="menu-item" {...props} />
);

export const MenuHeading = (props: DropdownMenu.DropdownMenuLabelProps) => (
  <DropdownMenu.Label className="menu-heading" {...props} />
);

/** The menu stays open, so that several can be ticked. */
export function MenuCheckbox({
  label,
  checked,
  onToggle,
}: {
  label: string;
  checked: boolean;
  onToggle: () => void;
}) {
  return (
    <DropdownMenu.CheckboxItem
      className="menu-item"
      checked={checked}
      onCheckedChange={onToggle}
      onSelect={(event) => event.preventDefault()}
    >
      {checked ? <SquareCheck /> : <Square />}
      {label}
    </DropdownMenu.CheckboxItem>
  );
}
