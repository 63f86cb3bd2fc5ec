import { Copy } from "lucide-react";
import { Control } from "../actions/Control";

async function copy(text: string) {
  if (!isSecureContext) {
    throw new Error("The browser allows copying only on localhost or over HTTPS. Select the text instead.");
  }
  await navigator.clipboard.writeText(text);
  return { title: "Copied" };
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  return (
    <Control label={label} className="small" onlyReads action={() => copy(text)}>
      <Copy />
    </Control>
  );
}
