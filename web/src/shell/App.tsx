import { Tooltip } from "radix-ui";
import { type ComponentType, lazy, Suspense } from "react";
import { Boundary, Empty, Loading } from "../components/Panel";
import { Toasts } from "../components/toasts";
import { useLiveUpdates } from "../live/connection";
import { useRoute } from "../location/useLocation";
import { TrialDrawer } from "../trial/TrialDrawer";
import "./shell.css";

const [loadAnalysePage] = Object.values(
  import.meta.glob<{ AnalysePage: ComponentType<{ campaign: string }> }>("../analyse/AnalysePage.tsx"),
);
const AnalysePage = loadAnalysePage && lazy(async () => ({ default: (await loadAnalysePage()).AnalysePage }));

export function App() {
  const route = useRoute();
  useLiveUpdates();
  return (
    <Tooltip.Provider delayDuration={350} disableHoverableContent>
      <div className="shell">
        <header className="top-bar">
          <h1>kleetune</h1>
        </header>
        <main>
          <Boundary>
            <Suspense fallback={<Loading />}>
              {route.page === "analyse" && AnalysePage ? (
                <AnalysePage key={route.campaign} campaign={route.campaign} />
              ) : (
                <Empty title="There is no page at this address" />
              )}
            </Suspense>
          </Boundary>
        </main>
      </div>
      <TrialDrawer />
      <Toasts />
    </Tooltip.Provider>
  );
}
