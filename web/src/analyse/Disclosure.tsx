import { ChevronRight } from "lucide-react";

interface Props {
  name: string;
  /** What the pointer is told. Without it, the name in full. */
  title?: string;
  open: boolean;
  onToggle: () => void;
}

/** The name of a row that opens. */
export function Disclosure({ name, title, open, onToggle }: Props) {
  return (
    <button
      type="button"
      className="disclosure"
      title={title || name}
      aria-expanded={open}
      onClick={onToggle}
    >
      <ChevronRight />
      <span className="truncate">{name}</span>
    </button>
  );
}
