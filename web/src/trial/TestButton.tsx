import { FileTerminal } from "lucide-react";
import { useState } from "react";
import { TestDialog } from "./TestDialog";

/** Opens a kept test. */
export function TestButton({ id }: { id: number }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="link row" onClick={() => setOpen(true)}>
        <FileTerminal />
        <span className="truncate">Test {id}</span>
      </button>
      {open && <TestDialog id={id} onClose={() => setOpen(false)} />}
    </>
  );
}
