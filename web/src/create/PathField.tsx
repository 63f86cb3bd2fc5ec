import { FolderOpen } from "lucide-react";
import { useState } from "react";
import { Control } from "../actions/Control";
import { Labelled, type Labelling } from "../components/fields";
import type { Bind } from "../components/sharedFields";
import { linesOf } from "../format/lines";
import { FileDialog } from "./FileDialog";

interface Props extends Labelling, ReturnType<Bind<string>> {
  placeholder?: string;
  required?: boolean;
  /** It holds a path on each line, and a chosen file is added. */
  several?: boolean;
  /** Whether a folder can be chosen too. */
  folders?: boolean;
}

/** A target's files lie near each other. */
let lastChosen: string | undefined;

/** A path on the daemon's machine, typed or chosen. */
export function PathField({ label, help, fault, several = false, folders = false, ...input }: Props) {
  const [browsing, setBrowsing] = useState(false);
  const paths = linesOf(input.value);
  function choose(path: string) {
    lastChosen = path;
    input.onChange({ target: { value: several ? [...new Set([...paths, path])].join("\n") : path } });
  }
  return (
    <Labelled {...{ label, help, fault }}>
      {(props) => (
        <div className="row path-field">
          {several ? (
            <textarea className="grow" rows={2} spellCheck={false} {...props} {...input} />
          ) : (
            <input className="grow" autoComplete="off" spellCheck={false} {...props} {...input} />
          )}
          <Control className="button" aria-label={`Browse for ${label}`} onClick={() => setBrowsing(true)}>
            <FolderOpen /> Browse
          </Control>
          {browsing && (
            <FileDialog
              title={label}
              start={paths.findLast((path) => /^[/~]/.test(path)) ?? lastChosen}
              folders={folders}
              onChoose={choose}
              onClose={() => setBrowsing(false)}
            />
          )}
        </div>
      )}
    </Labelled>
  );
}
