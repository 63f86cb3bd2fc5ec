import type { Campaign } from "../api/types";
import { Experiments } from "../experiments/Experiments";
import { LargestGaps } from "../gaps/LargestGaps";
import { Draft } from "./Draft";
import { History } from "./History";
import { Space } from "./Space";
import { Suggestions } from "./Suggestions";
import "./refine.css";

export function RefinePage({ campaign }: { campaign: Campaign }) {
  return (
    <div className="refine">
      <Suggestions campaign={campaign.name} />
      {campaign.plan && <LargestGaps campaign={campaign.name} className="refine-gaps" />}
      <Space campaign={campaign.name} />
      <Draft campaign={campaign} />
      <History campaign={campaign.name} />
      {campaign.plan && <Experiments campaign={campaign.name} />}
    </div>
  );
}
