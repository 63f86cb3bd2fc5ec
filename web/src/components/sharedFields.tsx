// Fields of something that other people may change while a dialog is open.

import { useState } from "react";

/** Gives an input its name and its text, and takes what the user types. */
export type Bind<Name extends string> = (name: Name) => {
  name: Name;
  value: string;
  onChange: (event: { target: { value: string } }) => void;
};

/**
 * A field follows `current` until the user types in it, and only those that they changed are `edited`. So
 * saving never puts back what someone else has replaced.
 */
export function useSharedFields<Name extends string>(current: Record<Name, string>) {
  const [opened] = useState(current);
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});
  const names = Object.keys(current) as Name[];
  const text = (name: Name) => typed[name] ?? current[name];
  const bind: Bind<Name> = (name) => ({
    name,
    value: text(name),
    onChange: ({ target: { value } }) => setTyped((others) => ({ ...others, [name]: value })),
  });
  const edited = names.filter((name) => text(name).trim() !== current[name].trim());
  const theirs = names
    .filter((name) => current[name] !== opened[name])
    .map((name) => ({
      name,
      value: current[name],
      clashes: edited.includes(name),
      dropMine: () => setTyped((others) => ({ ...others, [name]: undefined })),
    }));
  return { bind, edited, theirs, text: (name: Name) => text(name).trim() };
}

interface Props<Name extends string> {
  changes: ReturnType<typeof useSharedFields<Name>>["theirs"];
  labels: Record<Name, string>;
}

/** Shows what someone else changed. The form is not sent until the user agrees to replace any of it. */
export function TheirChanges<Name extends string>({ changes, labels }: Props<Name>) {
  if (changes.length === 0) return null;
  return (
    <div className="form-notice stack" role="status">
      <strong>Someone else has changed this since you opened it.</strong>
      {changes.map(({ name, value, clashes, dropMine }) => (
        <div key={`${name} ${value}`} className="stack">
          <p>
            {labels[name]}: now {value ? <code>{value.replaceAll("\n", ", ")}</code> : "empty"}
          </p>
          {clashes && (
            <div className="row">
              <button type="button" className="button small" onClick={dropMine}>
                Keep theirs
              </button>
              <label className="row">
                <input type="checkbox" required /> Replace it with mine
              </label>
            </div>
          )}
        </div>
      ))}
    </div>
  );
}
