import { Copy } from "lucide-react";
import { IconButton } from "./Hint";
import { toast, toastError } from "./toasts";

async function copy(text: string) {
  if (!isSecureContext) {
    throw new Error("The browser allows copying only on localhost or over HTTPS. Select the text instead.");
  }
  await navigator.clipboard.writeText(text);
  toast({ title: "Copied" });
}

export function CopyButton({ label, text }: { label: string; text: string }) {
  return (
    <IconButton label={label} className="small" onClick={() => copy(text).catch(toastError)}>
      <Copy />
    </IconButton>
  );
}
