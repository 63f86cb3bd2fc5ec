import { FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { backUp } from "../steer/commands";

export function BackupDialog({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog
      title="Back up every campaign"
      description="The daemon copies its database. Trials go on meanwhile."
      submitLabel="Back up"
      onClose={onClose}
      onSubmit={(fields) => backUp(typed(fields, "file") ?? "")}
    >
      <Field name="file" label="New file" help="Its absolute path on the daemon's machine." required />
    </FormDialog>
  );
}
