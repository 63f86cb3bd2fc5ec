import { ChartLine, DatabaseBackup, FileText, FlaskConical, FolderInput, Plus } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { useCampaigns } from "../api/queries";
import type { Campaign } from "../api/types";
import { Meter } from "../components/Meter";
import { Empty, Loaded, Panel } from "../components/Panel";
import { ScopeBadge } from "../components/ScopeBadge";
import { Term } from "../components/Term";
import { formatCount, formatMoment, formatOrigins, formatPercent, plural } from "../format/format";
import { href } from "../location/route";
import { CampaignControls } from "../steer/CampaignControls";
import { StateBadge } from "../steer/StateBadge";
import { iterationInWords, nextInWords, plannedTrials, shareDone } from "../steer/standing";
import { BackupDialog } from "./BackupDialog";
import { ImportDialog, SubmitDialog } from "./NewCampaign";
import { Sparkline } from "./Sparkline";
import "./campaigns.css";

export function CampaignsPage() {
  const campaigns = useCampaigns();
  const [dialog, setDialog] = useState<"submit" | "import" | "backup">();
  const close = () => setDialog(undefined);
  return (
    <>
      <Panel
        title="Campaigns"
        className="campaigns"
        flush
        actions={
          <>
            <a className="button" href={href({ page: "compare" })}>
              <ChartLine /> Compare
            </a>
            <a className="button" href={href({ page: "studies" })}>
              <FlaskConical /> Studies
            </a>
            <Control className="button" onClick={() => setDialog("backup")}>
              <DatabaseBackup /> Back up
            </Control>
            <Control className="button" onClick={() => setDialog("import")}>
              <FolderInput /> Import
            </Control>
            <Control className="button" onClick={() => setDialog("submit")}>
              <FileText /> Submit a campaign
            </Control>
            <Control className="button primary" onClick={() => location.assign(href({ page: "new" }))}>
              <Plus /> New campaign
            </Control>
          </>
        }
      >
        <Loaded query={campaigns} fixedLayout>
          {(all) =>
            all.length > 0 ? (
              <CampaignTable campaigns={all} />
            ) : (
              <Empty title="No campaigns yet">
                Make a new campaign, submit a campaign file, or import trials that ran elsewhere.
              </Empty>
            )
          }
        </Loaded>
      </Panel>
      {dialog === "submit" && <SubmitDialog onClose={close} />}
      {dialog === "backup" && <BackupDialog onClose={close} />}
      {dialog === "import" && <ImportDialog onClose={close} />}
    </>
  );
}

function CampaignTable({ campaigns }: { campaigns: Campaign[] }) {
  return (
    <table className="table">
      <thead>
        <tr>
          <th>Name</th>
          <th className="state">State</th>
          <th className="progress">Progress</th>
          <th className="number figure">
            <Term name="Acc" />
          </th>
          <th className="growth">Growth</th>
          <th className="number figure">
            <Term name="N_failed" />
          </th>
          <th className="next">Next</th>
          <th className="controls">
            <span className="visually-hidden">Commands</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {campaigns.map((campaign) => (
          <CampaignRow key={campaign.name} campaign={campaign} />
        ))}
      </tbody>
    </table>
  );
}

function CampaignRow({ campaign }: { campaign: Campaign }) {
  const { name, plan, trials, acc, n_failed, total_branches, bugs } = campaign;
  const origins = formatOrigins(campaign.acc_by_origin);
  const planned = plannedTrials(campaign);
  const facts = [plan?.tuner, formatMoment(campaign.created_at), bugs > 0 && plural(bugs, "bug")];
  return (
    <tr>
      <th scope="row">
        <a className="truncate campaign-name" title={name} href={href({ page: "monitor", campaign: name })}>
          {name}
        </a>
        <div className="muted small">{facts.filter(Boolean).join(" · ")}</div>
        <ScopeBadge scope={campaign.scope} />
      </th>
      <td>
        <StateBadge campaign={campaign} />
      </td>
      <td>
        <div className="row small">
          <span className="grow">
            {planned > trials && `${formatCount(trials)} of `}
            {plural(planned, "trial")}
          </span>
          <span className="muted">{iterationInWords(campaign)}</span>
        </div>
        <Meter
          share={shareDone(campaign)}
          colour={campaign.state === "finished" ? "var(--border-strong)" : undefined}
        />
      </td>
      <td className="number">
        <strong>{formatCount(acc)}</strong>
        <div className="muted small">
          {acc !== null && total_branches > 0 && formatPercent(acc / total_branches)}
        </div>
        {origins && (
          <div className="muted small" title={origins}>
            KLEE {formatCount(campaign.acc_by_origin?.klee)}
          </div>
        )}
      </td>
      <td>
        <Sparkline values={campaign.sparkline} />
      </td>
      <td className="number">
        {formatCount(n_failed)}
        <div className="muted small">{trials > 0 && formatPercent(n_failed / trials)}</div>
      </td>
      <td className="muted truncate" title={nextInWords(campaign)}>
        {nextInWords(campaign)}
      </td>
      <td>
        <CampaignControls campaign={campaign} />
      </td>
    </tr>
  );
}
