import type { ReactNode } from "react";
import type { Schemas } from "../api/types";
import { FormDialog, typed } from "../components/FormDialog";
import { Field } from "../components/fields";
import { useCampaignName } from "../location/useLocation";
import { refine } from "./draft";

export const ReasonField = () => <Field name="reason" label="Reason" help="Kept in the history." />;

interface Props {
  title: string;
  description: string;
  submitLabel?: string;
  /** The edits that the fields come to. The daemon reads their values, as it does on the command line. */
  edits: (fields: FormData) => Schemas["TypedEdit"][];
  onClose: () => void;
  children: ReactNode;
}

/** A form that adds edits to the draft, with their reason. */
export function EditDialog({ edits, submitLabel = "Add to draft", children, ...dialog }: Props) {
  const campaign = useCampaignName();
  async function save(fields: FormData) {
    const request = { typed: edits(fields), reason: typed(fields, "reason") };
    return request.typed.length > 0 ? refine(campaign, request) : { title: "Nothing was changed" };
  }
  return (
    <FormDialog {...dialog} submitLabel={submitLabel} onSubmit={save}>
      {children}
      <ReasonField />
    </FormDialog>
  );
}
