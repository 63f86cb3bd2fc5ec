import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

const prefix = "/lab/kleetune";

/** A reverse proxy on loopback that serves the daemon under a path prefix, and nothing outside it. */
export async function startProxy(daemon: URL) {
  let up = true;
  const server = createServer((incoming, outgoing) => {
    const { url = "", method, headers } = incoming;
    if (!up || !url.startsWith(`${prefix}/`)) {
      outgoing.writeHead(up ? 404 : 502).end();
      return;
    }
    const onward = request(daemon.origin, { path: url.slice(prefix.length), method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    address: new URL(`http://127.0.0.1:${port}${prefix}/${daemon.search}`),
    cut() {
      up = false;
      server.closeAllConnections();
    },
    mend() {
      up = true;
    },
    stop() {
      server.close().closeAllConnections();
    },
  };
}
