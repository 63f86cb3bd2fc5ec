import { useProgress } from "../api/queries";
import type { Campaign } from "../api/types";
import { Examples } from "../examples/Examples";
import { Activity } from "./Activity";
import { Bugs } from "./Bugs";
import { CoverageGrowth } from "./CoverageGrowth";
import { Diagnosis } from "./Diagnosis";
import { Engines } from "./Engines";
import { Failures } from "./Failures";
import { Figures } from "./Figures";
import { Iterations } from "./Iterations";
import { Schedule } from "./Schedule";
import "./monitor.css";

export function MonitorPage({ campaign }: { campaign: Campaign }) {
  const progress = useProgress(campaign.name);
  return (
    <div className="monitor">
      <div className="monitor-summary">
        <Diagnosis campaign={campaign} />
        <Figures campaign={campaign} outlook={progress.data?.outlook} />
      </div>
      <CoverageGrowth campaign={campaign} progress={progress} />
      <Activity campaign={campaign} progress={progress} />
      <Iterations campaign={campaign} progress={progress} />
      <Failures campaign={campaign.name} />
      {campaign.plan && campaign.plan.engines.length > 1 && <Engines campaign={campaign} />}
      <Schedule campaign={campaign} />
      {campaign.plan && <Examples campaign={campaign} />}
      <Bugs campaign={campaign} />
      {campaign.notices.length > 0 && (
        <ul className="monitor-notices muted small" aria-label="Notices">
          {campaign.notices.map((notice) => (
            <li key={notice}>Note: {notice}</li>
          ))}
        </ul>
      )}
    </div>
  );
}
