import { Download } from "lucide-react";
import { saveTest } from "../api/download";
import { toastError } from "../components/toasts";
import { useCampaignName } from "../location/useLocation";

/** Saves a kept test's `.ktest` file. */
export function TestButton({ id, name = `test-${id}.ktest` }: { id: number; name?: string }) {
  const campaign = useCampaignName();
  return (
    <button type="button" className="link row" onClick={() => saveTest(campaign, id, name).catch(toastError)}>
      <Download />
      <span className="truncate">{name}</span>
    </button>
  );
}
