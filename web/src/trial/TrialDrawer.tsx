import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { api, body } from "../api/client";
import { useLiveQuery } from "../api/useLiveQuery";
import { Boundary, Loaded } from "../components/Panel";
import { useReturnFocus } from "../components/useReturnFocus";
import { useCampaignName, useViewState } from "../location/useLocation";
import { TrialReport } from "./TrialReport";
import "./trial.css";

/** Shows the trial that the address names. */
export function TrialDrawer() {
  const [id, setId] = useViewState("trial");
  return id && /^\d{1,9}$/.test(id) ? <Drawer id={Number(id)} onClose={() => setId(null)} /> : null;
}

function Drawer({ id, onClose }: { id: number; onClose: () => void }) {
  const campaign = useCampaignName();
  const returnFocus = useReturnFocus();
  const trial = useLiveQuery({
    campaign,
    key: ["trial", id],
    topics: [],
    fetch: (signal) =>
      body(
        api.GET("/api/v1/campaigns/{name}/trials/{id}", { params: { path: { name: campaign, id } }, signal }),
      ),
  });
  return (
    // Not modal, so that one can go from trial to trial in the page behind it.
    <Dialog.Root open modal={false} onOpenChange={onClose}>
      <Dialog.Content
        className="drawer"
        aria-describedby={undefined}
        onInteractOutside={(event) => event.preventDefault()}
        onCloseAutoFocus={returnFocus}
      >
        <div className="drawer-header row">
          <Dialog.Title className="grow">Trial {id}</Dialog.Title>
          <Dialog.Close className="icon-button" aria-label="Close">
            <X />
          </Dialog.Close>
        </div>
        <div className="drawer-body">
          <Boundary key={id}>
            <Loaded query={trial}>{(data) => <TrialReport trial={data} />}</Loaded>
          </Boundary>
        </div>
      </Dialog.Content>
    </Dialog.Root>
  );
}
