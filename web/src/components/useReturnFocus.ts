import { useState } from "react";

/** The control that has the focus. A menu's item is about to vanish, so the menu's button stands for it. */
function focusedControl(): Element | null {
  const menuButton = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButton ? document.getElementById(menuButton) : document.activeElement;
}

/** For a dialog's `onCloseAutoFocus`. Radix returns the focus only to a trigger, which these do not have. */
export function useReturnFocus() {
  const [opener] = useState(focusedControl);
  return (event: Event) => {
    event.preventDefault();
    if (document.activeElement !== document.body) return;
    const target = opener?.isConnected ? opener : document.querySelector("main");
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  };
}
