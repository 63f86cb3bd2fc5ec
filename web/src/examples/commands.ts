// Adding and removing examples. Each resolves, with what to say, once the page shows the result.

import { showChange } from "../api/cache";
import { api, body } from "../api/client";
import { asSentence } from "../api/errors";
import type { Schemas } from "../api/types";
import { formatCount, formatOrigins, plural } from "../format/format";

async function report(name: string, title: string, reply: Schemas["ExamplesReply"], results: string[] = []) {
  await showChange(name, "status", "trials", "analysis");
  const origins = formatOrigins(reply.acc_by_origin);
  const acc = `Acc is ${formatCount(reply.acc)}${origins ? ` (${origins})` : ""}`;
  return { title, details: [...results, acc, ...reply.messages].map(asSentence) };
}

export async function addExamples(name: string, upload: Schemas["ExampleUpload"], gap?: Schemas["Gap"]) {
  const params = { path: { name }, query: { gap: gap?.id, numbering: gap?.numbering } };
  const reply = await body(api.POST("/api/v1/campaigns/{name}/examples", { params, body: upload }));
  const { examples } = reply;
  const added = examples.reduce((sum, example) => sum + example.added, 0);
  const troubled = examples.filter(({ outcome }) => outcome !== "measured").slice(0, 3);
  const title = `${plural(examples.length, "example")} added, with ${plural(added, "new branch", "new branches")}`;
  const results = troubled.map(({ id, result }) => `Example ${id} ${result}`);
  return report(name, title, reply, results);
}

export async function removeExample(name: string, id: number) {
  const request = { params: { path: { name } }, body: { ids: [id] } };
  const reply = await body(api.POST("/api/v1/campaigns/{name}/examples/remove", request));
  return report(name, `Example ${id} removed`, reply);
}
