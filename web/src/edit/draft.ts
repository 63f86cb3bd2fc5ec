import { queryClient, showChange } from "../api/cache";
import { api, body } from "../api/client";
import { ApiError } from "../api/errors";
import { named } from "../api/queries";
import type { Edit, Schemas } from "../api/types";
import type { Notice } from "../components/toasts";
import { plural } from "../format/format";
import { type Batch, batchesOf } from "./batches";

type Draft = Schemas["DraftView"];

/** This page's changes go one at a time, so that quick clicks do not conflict with each other. */
let lastChange: Promise<unknown> = Promise.resolve();

/** `send` gets the revision that the page has. The daemon refuses the change if the draft has moved on. */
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

const sendUndo = (campaign: string, edit: number, reason?: string) =>
  changeDraft(campaign, (revision) =>
    body(
      api.POST("/api/v1/campaigns/{name}/draft/undo", {
        ...named(campaign),
        body: { edit, reason, revision },
      }),
    ),
  );

/** Takes a batch out of the draft, or drafts its reversal if it has taken effect. */
export async function undoBatch(campaign: string, { id, text }: Batch, reason?: string): Promise<Notice> {
  const before = queryClient.getQueryData<Draft>([campaign, "draft"]);
  const draft = await sendUndo(campaign, id, reason);
  return before?.edits.some(({ batch }) => batch === id)
    ? { title: `Taken out of the draft: ${text}` }
    : drafted(campaign, draft);
}

/** Says what was just added, and offers to undo it. */
function drafted(campaign: string, { edits, iteration, messages }: Draft, count = 1): Notice {
  const added = batchesOf(edits).slice(-count);
  const what = count === 1 ? added[0]?.text : plural(count, "suggestion");
  async function undo() {
    let notice = null;
    for (const batch of added.toReversed()) notice = await undoBatch(campaign, batch);
    return count === 1 ? notice : { title: `Undone: ${what}` };
  }
  return {
    title: `Drafted for iteration ${iteration}: ${what}`,
    details: messages,
    action: { label: "Undo", run: undo },
  };
}

/** Adds edits to the draft, all or none. It fails if someone else has just changed the draft. */
export async function refine(campaign: string, request: Schemas["RefineRequest"]): Promise<Notice> {
  const draft = await changeDraft(campaign, (revision) =>
    body(
      api.POST("/api/v1/campaigns/{name}/draft/edits", {
        ...named(campaign),
        body: { ...request, revision },
      }),
    ),
  );
  return drafted(campaign, draft);
}

export const addEdits = (campaign: string, edits: Edit[], reason?: string) =>
  refine(campaign, { edits, reason });

export async function addSuggestions(campaign: string, set: Schemas["SuggestionSet"], reason?: string) {
  const batches = set.suggestions.map(({ edits, reason }) => ({ edits, reason }));
  const request = { batches, reason, revision: set.revision };
  const draft = await changeDraft(campaign, () =>
    body(api.POST("/api/v1/campaigns/{name}/draft/batches", { ...named(campaign), body: request })),
  );
  return drafted(campaign, draft, batches.length);
}

export async function giveReason(campaign: string, { id, text }: Batch, reason: string | undefined) {
  await changeDraft(campaign, (revision) =>
    body(
      api.POST("/api/v1/campaigns/{name}/draft/reason", {
        ...named(campaign),
        body: { edit: id, reason, revision },
      }),
    ),
  );
  return { title: `${reason ? "Reason kept" : "Reason removed"}: ${text}` };
}
