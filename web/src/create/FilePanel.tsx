import { Download, Pencil, Undo2 } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { saveFile } from "../api/download";
import { FormDialog } from "../components/FormDialog";
import { Panel } from "../components/Panel";
import { setOwnText } from "./form";

interface Props {
  text: string;
  fileName: string;
  /** Whether the user writes the text, and the form no longer does. */
  isOwn: boolean;
}

export function FilePanel({ text, fileName, isOwn }: Props) {
  const [discarding, setDiscarding] = useState(false);
  async function download() {
    saveFile(new Blob([text], { type: "application/toml" }), fileName);
    return { title: `Saved ${fileName}` };
  }
  async function discard() {
    setOwnText(null);
    return null;
  }
  const actions = (
    <>
      {isOwn ? (
        <Control className="button" onClick={() => setDiscarding(true)}>
          <Undo2 /> Back to the form
        </Control>
      ) : (
        <Control className="button" onClick={() => setOwnText(text)}>
          <Pencil /> Edit
        </Control>
      )}
      <Control className="button" action={download}>
        <Download /> Download
      </Control>
    </>
  );
  return (
    <Panel title="Campaign file" actions={actions} flush>
      <textarea
        className="campaign-text"
        aria-label="The file's text"
        spellCheck={false}
        readOnly={!isOwn}
        value={text}
        onChange={({ target }) => setOwnText(target.value)}
      />
      {discarding && (
        <FormDialog
          title="Go back to the form?"
          description="The form writes the file again, without what you changed in its text."
          submitLabel="Discard my changes"
          onSubmit={discard}
          onClose={() => setDiscarding(false)}
        />
      )}
    </Panel>
  );
}
