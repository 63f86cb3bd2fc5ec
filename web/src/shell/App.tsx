import { Tooltip } from "radix-ui";
import { Fragment } from "react";
import { AnalysePage } from "../analyse/AnalysePage";
import { isNotFound } from "../api/errors";
import { useCampaign, useCampaigns } from "../api/queries";
import { useToken } from "../api/token";
import { CampaignsPage } from "../campaigns/CampaignsPage";
import { ComparePage } from "../compare/ComparePage";
import { Boundary, Loaded } from "../components/Panel";
import { Toasts } from "../components/toasts";
import { CostsPage } from "../costs/CostsPage";
import { CreatePage } from "../create/CreatePage";
import { GapsPage } from "../gaps/GapsPage";
import { useLiveUpdates } from "../live/connection";
import type { CampaignPage } from "../location/route";
import { useRoute } from "../location/useLocation";
import { MonitorPage } from "../monitor/MonitorPage";
import { ReachPage } from "../reach/ReachPage";
import { RefinePage } from "../refine/RefinePage";
import { StudiesPage } from "../studies/StudiesPage";
import { TrialDrawer } from "../trial/TrialDrawer";
import { CampaignGone } from "./CampaignGone";
import { SignIn } from "./SignIn";
import { TopBar } from "./TopBar";
import "./shell.css";

export function App() {
  const { token } = useToken();
  return (
    <Tooltip.Provider delayDuration={350} disableHoverableContent>
      {token ? <Dashboard key={token} /> : <SignIn />}
      <Toasts />
    </Tooltip.Provider>
  );
}

function Dashboard() {
  const route = useRoute();
  useLiveUpdates();
  return (
    <div className="shell">
      <TopBar route={route} />
      <main key={"campaign" in route ? `${route.campaign}/${route.page}` : route.page} tabIndex={-1}>
        <Boundary>
          {route.page === "campaigns" && <CampaignsPage />}
          {route.page === "compare" && <ComparePage />}
          {route.page === "studies" && <StudiesPage />}
          {route.page === "new" && <CreatePage />}
          {"campaign" in route && <Page {...route} />}
        </Boundary>
      </main>
    </div>
  );
}

function Page({ page, campaign }: { page: CampaignPage; campaign: string }) {
  return (
    <Loaded query={useCampaigns()} fixedLayout>
      {(all) =>
        all.some(({ name }) => name === campaign) ? (
          <ListedPage page={page} name={campaign} />
        ) : (
          <CampaignGone name={campaign} />
        )
      }
    </Loaded>
  );
}

function ListedPage({ page, name }: { page: CampaignPage; name: string }) {
  const status = useCampaign(name);
  if (isNotFound(status.error)) return <CampaignGone name={name} />;
  return (
    <Loaded query={status} fixedLayout>
      {(campaign) => (
        <Fragment key={campaign.created_at}>
          {page === "monitor" && <MonitorPage campaign={campaign} />}
          {page === "analyse" && <AnalysePage />}
          {page === "gaps" && <GapsPage campaign={campaign.name} />}
          {page === "reach" && <ReachPage campaign={campaign.name} />}
          {page === "costs" && <CostsPage campaign={campaign} />}
          {page === "refine" && <RefinePage campaign={campaign} />}
          <TrialDrawer />
        </Fragment>
      )}
    </Loaded>
  );
}
