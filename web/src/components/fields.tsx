// A form's inputs, each under its label.

import { type ComponentProps, type ReactNode, useId } from "react";
import { Prose } from "./Prose";

export interface Labelling {
  label: string;
  help?: string;
  /** What is wrong with the value. It takes the place of the help. */
  fault?: string;
}

type Described = { id: string; "aria-describedby": string; "aria-invalid": boolean };

export function Labelled({
  label,
  help,
  fault,
  children,
}: Labelling & { children: (props: Described) => ReactNode }) {
  const id = useId();
  const note = fault ?? help;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-note`, "aria-invalid": fault !== undefined })}
      {note && (
        <span id={`${id}-note`} className={fault ? "field-fault small" : "muted small"}>
          <Prose text={note} />
        </span>
      )}
    </div>
  );
}

export function Field({ label, help, fault, ...input }: Labelling & ComponentProps<"input">) {
  return (
    <Labelled {...{ label, help, fault }}>
      {(props) => <input autoComplete="off" spellCheck={false} {...props} {...input} />}
    </Labelled>
  );
}

/** For a list, with an item on each line. */
export function LinesField({ label, help, fault, ...area }: Labelling & ComponentProps<"textarea">) {
  return (
    <Labelled {...{ label, help, fault }}>
      {(props) => <textarea rows={2} spellCheck={false} {...props} {...area} />}
    </Labelled>
  );
}

interface ChoiceProps extends Labelling, ComponentProps<"select"> {
  /** Each value's caption, in the order shown. */
  choices: Record<string, string>;
}

export function ChoiceField({ label, help, fault, choices, ...select }: ChoiceProps) {
  return (
    <Labelled {...{ label, help, fault }}>
      {(props) => (
        <select {...props} {...select}>
          {Object.entries(choices).map(([value, caption]) => (
            <option key={value} value={value}>
              {caption}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}
