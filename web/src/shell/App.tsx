import { Tooltip } from "radix-ui";
import { AnalysePage } from "../analyse/AnalysePage";
import { useCampaign } from "../api/queries";
import { useToken } from "../api/token";
import { CampaignsPage } from "../campaigns/CampaignsPage";
import { ComparePage } from "../compare/ComparePage";
import { Boundary, Loaded } from "../components/Panel";
import { Toasts } from "../components/toasts";
import { useLiveUpdates } from "../live/connection";
import type { CampaignPage } from "../location/route";
import { useRoute } from "../location/useLocation";
import { MonitorPage } from "../monitor/MonitorPage";
import { RefinePage } from "../refine/RefinePage";
import { TrialDrawer } from "../trial/TrialDrawer";
import { SignIn } from "./SignIn";
import { TopBar } from "./TopBar";
import "./shell.css";

export function App() {
  const { token } = useToken();
  return (
    <Tooltip.Provider delayDuration={350} disableHoverableContent>
      {token ? <Dashboard /> : <SignIn />}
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
          {"campaign" in route && <Page {...route} />}
        </Boundary>
      </main>
    </div>
  );
}

function Page({ page, campaign: name }: { page: CampaignPage; campaign: string }) {
  return (
    <Loaded query={useCampaign(name)} fixedLayout>
      {(campaign) => (
        <>
          {page === "monitor" && <MonitorPage campaign={campaign} />}
          {page === "analyse" && <AnalysePage />}
          {page === "refine" && <RefinePage campaign={campaign} />}
          <TrialDrawer />
        </>
      )}
    </Loaded>
  );
}
