import { queryClient, showChange } from "../api/cache";
import { api, body } from "../api/client";
import { ApiError } from "../api/errors";
import { named } from "../api/queries";
import type { Edit, Schemas } from "../api/types";
import type { Notice } from "../components/toasts";

type Draft = Schemas["DraftView"];

/** This page's changes go one at a time, so that quick clicks do not conflict with each other. */
let lastChange: Promise<unknown> = Promise.resolve();

function changeDraft(campaign: string, send: (revision: number | undefined) => Promise<Draft>) {
  const draftKey = [campaign, "draft"];
  const change = lastChange.then(async () => {
    try {
      const draft = await send(queryClient.getQueryData<Draft>(draftKey)?.revision);
      queryClient.setQueryData(draftKey, draft);
      return draft;
    } catch (error) {
      if (error instanceof ApiError && error.status === 409) {
        await queryClient.refetchQueries({ queryKey: draftKey });
      }
      throw error;
    } finally {
      void showChange(campaign, "draft", "status");
    }
  });
  lastChange = change.catch(() => undefined);
  return change;
}

/** Takes an edit out of the draft, with those that were made together with it. */
export async function undoEdit(campaign: string, edit: number): Promise<Notice> {
  const draft = await changeDraft(campaign, (revision) =>
    body(api.POST("/api/v1/campaigns/{name}/draft/undo", { ...named(campaign), body: { edit, revision } })),
  );
  return { title: `Undone for iteration ${draft.iteration}`, details: draft.messages };
}

/** Adds edits to the draft, all or none, and offers to undo them. It fails if someone else changed the draft. */
export async function addEdits(campaign: string, edits: Edit[], reason?: string): Promise<Notice | null> {
  const draft = await changeDraft(campaign, (revision) =>
    body(
      api.POST("/api/v1/campaigns/{name}/draft/edits", {
        ...named(campaign),
        body: { edits, reason, revision },
      }),
    ),
  );
  const last = draft.edits.at(-1);
  if (!last) return null;
  const added = draft.edits.filter(({ batch }) => batch === last.batch).map(({ text }) => text);
  return {
    title: `Drafted for iteration ${draft.iteration}: ${added.join("; ")}`,
    details: draft.messages,
    action: { label: "Undo", run: () => undoEdit(campaign, last.id) },
  };
}
