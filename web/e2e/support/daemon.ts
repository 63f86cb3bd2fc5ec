// The real daemon in a folder of its own, with the stand-in for KLEE and the sample target beside it.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const run = promisify(execFile);
const repository = resolve(import.meta.dirname, "../../..");
const executable = resolve(process.env.KLEETUNE ?? join(repository, "target/debug/kleetune"));
const sources = join(repository, "tests/it/support");

/** Markup that must only ever be shown. It has no slash, so that it can name a folder. */
export const markup = "<img src=x onerror=alert(1)>";

export type Daemon = Awaited<ReturnType<typeof startDaemon>>;

async function serve(dataDirectory: string[], listen: string) {
  const child = spawn(executable, [...dataDirectory, "serve", "--listen", listen, "--workers", "2"], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  const ended = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  const address = String(line).match(/http:\S+/)?.[0];
  if (!address) throw new Error(`${executable} printed no address:\n${log}`);
  return {
    address: new URL(address),
    async stop() {
      child.kill();
      await ended;
    },
  };
}

export async function startDaemon() {
  // Not under /tmp, which a trial's sandbox replaces.
  const scratch = join(repository, "target/tmp");
  await mkdir(scratch, { recursive: true });
  const folder = await mkdtemp(join(scratch, "dashboard-"));
  // KLEE's command line names the data directory.
  const dataDirectory = ["--data-dir", join(folder, `data ${markup}`)];

  let server = await serve(dataDirectory, "127.0.0.1:0");

  return {
    folder,
    /** With the token in it. */
    address: server.address,
    /** Runs a verb, and returns its JSON. */
    async command(...words: string[]) {
      const { stdout } = await run(executable, [...dataDirectory, "--json", ...words], {
        cwd: folder,
        maxBuffer: 2 ** 28,
      });
      return JSON.parse(stdout);
    },
    async write(name: string, text: string) {
      await writeFile(join(folder, name), text);
      return join(folder, name);
    },
    async restart() {
      await server.stop();
      server = await serve(dataDirectory, server.address.host);
    },
    async stop() {
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** Builds the stand-in and the sample, with markup in KLEE's log and in the sample's comments. */
export async function buildTarget({ folder, write }: Daemon) {
  const sample = await readFile(join(sources, "sample.c"), "utf8");
  await write("sample.c", sample.replace(/[;{)]$/gm, `$& /* ${markup} */`));
  await run("cc", ["-g", "-O0", "--coverage", "sample.c", "-o", "sample"], { cwd: folder });
  await run("cc", [join(sources, "stand_in.c"), "-o", "klee"], { cwd: folder });
  const echo = `case "$*" in *--output-dir=*) echo '${markup}' >&2;; esac`;
  await writeFile(join(folder, "klee.sh"), `#!/bin/sh\n${echo}\nexec "\${0%.sh}" "$@"\n`, { mode: 0o755 });
  const { stdout } = await run(join(folder, "klee"), ["--stand-in-bitcode=14.0.6"], { encoding: "buffer" });
  await writeFile(join(folder, "sample.bc"), stdout);
}

/** A campaign in which `stand-in=reject` always fails. No trial ends until the file `NAME.gate` exists. */
export function writeCampaign({ folder, write }: Daemon, name: string, trials: number) {
  return write(
    `${name}.toml`,
    `name = "${name}"
     target = { bitcode = "sample.bc", binary = "sample" }
     engine = { klee = ${JSON.stringify([join(folder, "klee.sh"), `--stand-in-wait=${join(folder, `${name}.gate`)}`])} }
     tuner = { kind = "random", seed = 1 }
     budget = { trial_time = "10m", trials_per_iteration = ${trials}, iterations = 2 }

     [space.parameters]
     stand-in = { values = ["normal", "bug", "reject"], default = "normal", description = "${markup}" }
     search = { values = ["dfs", "bfs", "random-path"], default = "bfs" }
     optimize = { type = "boolean", default = false }
     sym-arg = { range = [1, 8], repeat = [1, 3], default = [2] }
     sym-stdin = { values = [2, 8, 20], default = 2 }`,
  );
}
