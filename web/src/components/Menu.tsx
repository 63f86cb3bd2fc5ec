import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export function Menu({ trigger, children }: { trigger: ReactElement; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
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
