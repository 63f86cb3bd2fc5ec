import { Checkbox, FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import type { Notice } from "../components/toasts";
import { type CampaignPage, href } from "../location/route";
import { importFiles, submit } from "../steer/commands";

const goTo = (page: CampaignPage) => (notice: Notice & { name: string }) => {
  location.assign(href({ page, campaign: notice.name }));
  return notice;
};

export function SubmitDialog({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog
      title="Submit a campaign"
      description="The daemon checks the tools, the target and the space, and then starts. A campaign of the same name is resumed."
      submitLabel="Submit"
      onClose={onClose}
      onSubmit={(fields) =>
        submit({ file: typed(fields, "file") ?? "", accept_new_klee: fields.has("accept") }).then(
          goTo("monitor"),
        )
      }
    >
      <Field
        name="file"
        label="Campaign file"
        help="Its absolute path on the daemon's machine."
        placeholder="/home/you/gcal/campaign.toml"
        required
      />
      <Checkbox name="accept" label="Resume even if its KLEE has changed" />
    </FormDialog>
  );
}

export function ImportDialog({ onClose }: { onClose: () => void }) {
  const send = (fields: FormData) =>
    importFiles({
      name: typed(fields, "name") ?? "",
      source: typed(fields, "source"),
      from: {
        symetra: {
          trials: typed(fields, "trials") ?? "",
          parameters: typed(fields, "parameters"),
          coverage: typed(fields, "coverage"),
          branches: typed(fields, "branches"),
        },
      },
    });
  return (
    <FormDialog
      title="Import trials"
      description="Give absolute paths on the daemon's machine, of files in Symetra's formats. Only the name and the trials are required."
      submitLabel="Import"
      onClose={onClose}
      onSubmit={(fields) => send(fields).then(goTo("analyse"))}
    >
      <div className="field-grid">
        <Field name="name" label="Name" required />
        <Field name="trials" label="Trials (CSV)" required />
        <Field name="parameters" label="Parameters (JSON)" help="Adds types and defaults." />
        <Field name="coverage" label="Branch sets (text)" help="Adds the map and merged Acc." />
        <Field name="branches" label="Branches (JSON)" help="Places branches in files." />
        <Field name="source" label="Source folder" help="Shows the code." />
      </div>
    </FormDialog>
  );
}
