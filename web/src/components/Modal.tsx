import { Dialog } from "radix-ui";
import { useEffect } from "react";
import { shieldLastClick } from "../actions/shield";
import { useReturnFocus } from "./useReturnFocus";

/** A dialog over the page, open for as long as it is rendered. It takes the keyboard's focus, and returns it. */
export function Modal({
  onClose,
  className = "",
  ...content
}: { onClose: () => void } & Dialog.DialogContentProps) {
  const returnFocus = useReturnFocus();
  // A double click that opens or closes it must not reach what then lies under the pointer.
  useEffect(() => {
    shieldLastClick();
    return () => shieldLastClick();
  }, []);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        {/* Radix's overlay adds a style element, which the content-security policy refuses. */}
        <div className="overlay" />
        <Dialog.Content className={`dialog ${className}`} onCloseAutoFocus={returnFocus} {...content} />
      </Dialog.Portal>
    </Dialog.Root>
  );
}
