import { useMutation } from "@tanstack/react-query";
import { Dialog } from "radix-ui";
import { type ComponentProps, type ReactNode, useState } from "react";

interface Props {
  title: string;
  description: ReactNode;
  submitLabel: string;
  /** The dialog closes when this succeeds, and shows the error when it fails. */
  onSubmit: (fields: FormData) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** A modal form, which is open for as long as it is rendered. */
export function FormDialog({ title, description, submitLabel, onSubmit, onClose, children }: Props) {
  const submit = useMutation({ mutationFn: onSubmit, onSuccess: onClose });
  const returnFocus = useReturnFocus();
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        {/* Radix's overlay adds a style element, which the content-security policy refuses. */}
        <div className="overlay" />
        <Dialog.Content className="dialog" onCloseAutoFocus={returnFocus}>
          <form
            onSubmit={(event) => {
              event.preventDefault();
              submit.mutate(new FormData(event.currentTarget));
            }}
          >
            <Dialog.Title>{title}</Dialog.Title>
            <Dialog.Description className="muted">{description}</Dialog.Description>
            {children}
            {submit.error && (
              <p className="form-error" role="alert">
                {submit.error.message}
              </p>
            )}
            <div className="row dialog-buttons">
              <Dialog.Close className="button">Cancel</Dialog.Close>
              <button type="submit" className="button primary" disabled={submit.isPending}>
                {submit.isPending ? "Working…" : submitLabel}
              </button>
            </div>
          </form>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

export function Field({ label, help, ...input }: { label: string; help?: string } & ComponentProps<"input">) {
  return (
    <label className="field">
      {label}
      <input autoComplete="off" spellCheck={false} {...input} />
      {help && <span className="muted small">{help}</span>}
    </label>
  );
}

export function Checkbox({ label, name }: { label: string; name: string }) {
  return (
    <label className="row">
      <input type="checkbox" name={name} /> {label}
    </label>
  );
}

/** What was typed into a field, or undefined if nothing was. */
export const typed = (fields: FormData, name: string) => String(fields.get(name) ?? "").trim() || undefined;

/** Radix returns the focus only to a trigger of its own, which these dialogs do not have. */
export function useReturnFocus() {
  const [opener] = useState(document.activeElement);
  return (event: Event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  };
}
