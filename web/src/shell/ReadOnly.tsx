import { Eye } from "lucide-react";
import { hasOwnersToken, returnToOwnersToken, useReadOnly } from "../api/token";
import { Hint } from "../components/Hint";
import { Menu, MenuHeading, MenuItem } from "../components/Menu";

/** Says that this tab can only watch. The owner, who has tried a read-only link, gets a way back. */
export function ReadOnly() {
  if (!useReadOnly()) return null;
  const badge = (
    <button type="button" className="badge warning read-only">
      <Eye /> Read-only
    </button>
  );
  if (!hasOwnersToken()) {
    return (
      <Hint text="This link lets you see and export everything, but change nothing. Ask the daemon's owner for full access.">
        {badge}
      </Hint>
    );
  }
  return (
    <Menu trigger={badge}>
      <MenuHeading>This tab was opened with a read-only link</MenuHeading>
      <MenuItem onSelect={returnToOwnersToken}>Use my full access</MenuItem>
    </Menu>
  );
}
