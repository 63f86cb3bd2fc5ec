import { Dialog } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { Control } from "../actions/Control";
import { useAction } from "../actions/useAction";
import { Modal } from "./Modal";
import { Prose } from "./Prose";
import { type Action, toastError } from "./toasts";

interface Props {
  title: string;
  description: ReactNode;
  submitLabel: string;
  /** The dialog closes when this succeeds, and shows the error when it fails. */
  onSubmit: Action<[fields: FormData]>;
  onClose: () => void;
  children?: ReactNode;
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "center" });

/** A form in a `Modal`. Once something is typed, a stray click beside it no longer closes it. */
export function FormDialog({ title, description, submitLabel, onSubmit, onClose, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const [edited, setEdited] = useState(false);
  const [error, setError] = useState<Error>();
  const submit = useAction(
    async (fields: FormData) => {
      setError(undefined);
      const notice = await onSubmit(fields);
      if (form.current) onClose();
      return notice;
    },
    // The user may have left the dialog before the answer came.
    { onError: (error) => (form.current ? setError(error) : toastError(error)) },
  );
  return (
    <Modal onClose={onClose} onInteractOutside={(event) => edited && event.preventDefault()}>
      <form
        ref={form}
        onInput={() => setEdited(true)}
        onSubmit={(event) => {
          event.preventDefault();
          // React passes the event on to any form that the dialog is rendered within.
          event.stopPropagation();
          void submit.run(new FormData(event.currentTarget));
        }}
      >
        <Dialog.Title>{title}</Dialog.Title>
        <Dialog.Description className="muted">{description}</Dialog.Description>
        {children}
        {error && (
          <p className="form-error" role="alert" ref={bringIntoView}>
            <Prose text={error.message} />
          </p>
        )}
        <div className="row dialog-buttons">
          <Dialog.Close className="button">Cancel</Dialog.Close>
          <Control type="submit" className="button primary" aria-disabled={submit.busy}>
            {submit.busy ? "Working…" : submitLabel}
          </Control>
        </div>
      </form>
    </Modal>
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
