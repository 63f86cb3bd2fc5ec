import { Download } from "lucide-react";
import { Dialog } from "radix-ui";
import { Control } from "../actions/Control";
import { api, body } from "../api/client";
import { saveTest } from "../api/download";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { CopyButton } from "../components/CopyButton";
import { Modal } from "../components/Modal";
import { Loaded } from "../components/Panel";
import { plural, testsWithoutTrial } from "../format/format";
import { useCampaignName } from "../location/useLocation";

/** A test's input as one would type it, and its `.ktest` file. */
export function TestDialog({ id, onClose }: { id: number; onClose: () => void }) {
  const campaign = useCampaignName();
  const params = { path: { name: campaign, id } };
  const test = useLiveQuery({
    campaign,
    key: ["test", id],
    topics: [],
    fetch: (signal) => body(api.GET("/api/v1/campaigns/{name}/tests/{id}/input", { params, signal })),
  });
  const fileName = `test${String(id).padStart(6, "0")}.ktest`;
  return (
    <Modal className="stack" aria-describedby={undefined} onClose={onClose}>
      <Dialog.Title>Test {id}</Dialog.Title>
      <Loaded query={test} fixedLayout>
        {(data) => <Input test={data} />}
      </Loaded>
      <div className="row dialog-buttons">
        <Dialog.Close className="button">Close</Dialog.Close>
        <Control className="button" onlyReads action={() => saveTest(campaign, id, fileName)}>
          <Download /> {fileName}
        </Control>
      </div>
    </Modal>
  );
}

function Input({ test: { trial, origin, coverage, bug, script } }: { test: Schemas["TestView"] }) {
  return (
    <>
      <div className="row">
        <span className="muted grow">
          {trial === null ? testsWithoutTrial[origin] : `From trial ${trial}`} ·{" "}
          {plural(coverage, "branch", "branches")}
        </span>
        {bug !== null && <span className="badge danger">Bug {bug}</span>}
        <CopyButton label="Copy the test's commands" text={script} />
      </div>
      <pre className="text-block">{script}</pre>
      <p className="muted small">
        These lines are for bash. Generated inputs can delete files, so <code>kleetune replay</code> and an
        exported suite run them in a sandbox.
      </p>
    </>
  );
}
