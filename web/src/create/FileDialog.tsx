// Choosing a file on the daemon's machine.

import { Binary, CornerLeftUp, File, Folder, Terminal } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { api, body } from "../api/client";
import type { Schemas } from "../api/types";
import { useLiveQuery } from "../api/useLiveQuery";
import { FormDialog } from "../components/FormDialog";
import { IconButton } from "../components/Hint";
import { Empty, Loaded } from "../components/Panel";
import { formatCount } from "../format/format";

const icons = { folder: <Folder />, bitcode: <Binary />, executable: <Terminal />, other: <File /> };

interface Props {
  title: string;
  /** A folder to begin in, or a file in it. */
  start: string | undefined;
  /** With no file marked, the open folder is chosen. */
  folders: boolean;
  onChoose: (path: string) => void;
  onClose: () => void;
}

export function FileDialog({ title, start, folders, onChoose, onClose }: Props) {
  const [path, setPath] = useState(start);
  const [containing, setContaining] = useState("");
  const [chosen, setChosen] = useState<string>();
  const [typing, setTyping] = useState<string>();
  const [opened] = useState(Date.now);
  const listing = useLiveQuery({
    campaign: null,
    // No event says when a folder changes, so each opening asks anew.
    key: ["folder", opened, path, containing],
    topics: [],
    keepPrevious: true,
    fetch: (signal) => body(api.POST("/api/v1/folder-listings", { body: { path, containing }, signal })),
  });
  const shown = listing.data?.path ?? path;
  function open(folder: string | undefined) {
    setPath(folder);
    setTyping(undefined);
    setContaining("");
    setChosen(undefined);
  }
  async function choose() {
    const choice = chosen ?? (folders ? listing.data?.path : undefined);
    if (!choice) throw new Error("Choose a file in the list first.");
    onChoose(choice);
    return null;
  }
  function pick(event: MouseEvent<HTMLButtonElement>, kind: Schemas["FileKind"], file: string) {
    // The second half of a double click on a folder lands on an entry inside it.
    if (event.detail > 1) {
      if (file === chosen) event.currentTarget.form?.requestSubmit();
    } else if (kind === "folder") open(file);
    else setChosen(file);
  }
  return (
    <FormDialog
      title={title}
      description="These are the server's files."
      submitLabel={folders && !chosen ? "Choose this folder" : "Choose"}
      onSubmit={choose}
      onClose={onClose}
    >
      <div className="row">
        <IconButton
          label="Up one folder"
          onClick={() => open(listing.data ? (listing.data.parent ?? shown) : undefined)}
        >
          <CornerLeftUp />
        </IconButton>
        <input
          className="grow"
          aria-label="Folder"
          value={typing ?? shown ?? ""}
          onChange={({ target }) => setTyping(target.value)}
          spellCheck={false}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            open(event.currentTarget.value.trim() || undefined);
          }}
        />
        <input
          type="search"
          className="file-search"
          aria-label="Find in this folder"
          placeholder="Find"
          value={containing}
          onChange={({ target }) => setContaining(target.value)}
        />
      </div>
      <div className="file-list">
        <Loaded query={listing} fixedLayout>
          {({ path: folder, entries, left_out }) => (
            <>
              {entries.length === 0 && (
                <Empty title={containing ? "No name matches" : "This folder is empty"} />
              )}
              {entries.map(({ kind, name }) => {
                const file = `${folder === "/" ? "" : folder}/${name}`;
                return (
                  <button
                    key={file}
                    type="button"
                    className={`row ${kind}`}
                    aria-pressed={kind === "folder" ? undefined : file === chosen}
                    onClick={(event) => pick(event, kind, file)}
                  >
                    {icons[kind]} <span className="truncate">{name}</span>
                  </button>
                );
              })}
              {left_out > 0 && (
                <p className="muted small">And {formatCount(left_out)} more. Type a part of the name.</p>
              )}
            </>
          )}
        </Loaded>
      </div>
    </FormDialog>
  );
}
