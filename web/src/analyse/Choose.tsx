interface Props<T extends string> {
  label: string;
  value: T;
  /** Each choice and its caption. */
  choices: readonly (readonly [T, string])[];
  onChange: (value: T) => void;
}

/** One of many choices, in little room. */
export function Choose<T extends string>({ label, value, choices, onChange }: Props<T>) {
  return (
    <select
      className="choose"
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.target.value as T)}
    >
      {choices.map(([choice, caption]) => (
        <option key={choice} value={choice}>
          {caption}
        </option>
      ))}
    </select>
  );
}
