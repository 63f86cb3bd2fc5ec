import type { Campaign } from "../api/types";
import { Places } from "./Places";
import { Remedies } from "./Remedies";
import "./costs.css";

export function CostsPage({ campaign }: { campaign: Campaign }) {
  return (
    <div className="costs">
      <Places campaign={campaign} />
      <Remedies campaign={campaign.name} />
    </div>
  );
}
