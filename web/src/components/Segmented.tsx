import { ToggleGroup } from "radix-ui";

interface Props<T extends string> {
  label: string;
  value: T;
  /** Each choice's caption, in the order shown. */
  choices: Record<T, string>;
  onChange: (value: T) => void;
}

/** One of a few choices, all in sight. */
export function Segmented<T extends string>({ label, value, choices, onChange }: Props<T>) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
    >
      {Object.entries<string>(choices).map(([choice, caption]) => (
        <ToggleGroup.Item key={choice} value={choice}>
          {caption}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
