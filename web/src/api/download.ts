import { api, body } from "./client";

/** Hands a file to the browser to save. */
export function saveFile(content: Blob, fileName: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = fileName;
  link.click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function saveTest(campaign: string, id: number, fileName: string) {
  const params = { path: { name: campaign, id } };
  saveFile(await body(api.GET("/api/v1/campaigns/{name}/tests/{id}", { params, parseAs: "blob" })), fileName);
  return { title: `Saved ${fileName}` };
}

/** Saves an export under the name that the daemon gives it. */
export async function saveReply(reply: Promise<{ data?: Blob; error?: unknown; response: Response }>) {
  const content = await body(reply);
  const { headers } = (await reply).response;
  const fileName = headers.get("content-disposition")?.match(/filename="(.+)"/)?.[1] ?? "export";
  saveFile(content, fileName);
  return {
    title: `Exported ${fileName}`,
    details: new URLSearchParams(headers.get("kleetune-notices") ?? "").getAll("notice"),
  };
}
