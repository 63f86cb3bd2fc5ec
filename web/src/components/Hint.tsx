import { Tooltip } from "radix-ui";
import type { ComponentProps, ReactElement, ReactNode } from "react";

/** Explains its child on hover and on focus. */
export function Hint({ text, children }: { text: ReactNode; children: ReactElement }) {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild>{children}</Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="hint" sideOffset={5} collisionPadding={8}>
          {text}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

export function IconButton({ label, className = "", ...rest }: { label: string } & ComponentProps<"button">) {
  return (
    <Hint text={label}>
      <button type="button" className={`icon-button ${className}`} aria-label={label} {...rest} />
    </Hint>
  );
}
