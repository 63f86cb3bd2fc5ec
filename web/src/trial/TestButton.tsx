import { Download } from "lucide-react";
import { Control } from "../actions/Control";
import { saveTest } from "../api/download";
import { useCampaignName } from "../location/useLocation";

/** Saves a kept test's `.ktest` file. */
export function TestButton({ id, name = `test-${id}.ktest` }: { id: number; name?: string }) {
  const campaign = useCampaignName();
  return (
    <Control className="link row" onlyReads action={() => saveTest(campaign, id, name)}>
      <Download />
      <span className="truncate">{name}</span>
    </Control>
  );
}
