// A made-up campaign in Symetra's formats, of the paper's shape and any number of trials.
//
// A trial covers a common core, and each further region of the program with a chance that one
// parameter raises or lowers. So there are effects to find and clusters to draw, and hardly two
// trials cover the same branches.

import { mkdir, open, writeFile } from "node:fs/promises";
import { join } from "node:path";

// The parameters are KLEE's, so that the import can go on as a live campaign.
const CATEGORIES = {
  search: "dfs bfs random-state random-path nurs:covnew nurs:md2u nurs:depth nurs:rp nurs:icnt nurs:qc",
  "switch-type": "simple llvm internal",
  "external-calls": "none concrete all",
  libc: "uclibc klee",
  "smtlib-abbreviation-mode": "none let named",
  "smtlib-display-constants": "bin hex dec",
};
const SIZES = "sym-arg sym-stdin";
const INTEGERS = `batch-instructions max-depth max-forks max-memory max-stack-frames max-sym-array-size
  batch-time max-solver-time seed-time uncovered-update-interval`;
const FLOATS = `max-static-cpfork-pct max-static-cpsolve-pct max-static-fork-pct max-static-solve-pct
  array-value-ratio array-value-symb-ratio`;
const BOOLEANS = `allow-seed-extension allow-seed-truncation cex-cache-superset cex-cache-try-all check-div-zero
  check-overshift const-array-opt disable-inlining disable-verify emit-all-errors equality-substitution
  klee-call-optimisation max-memory-inhibit named-seed-matching only-output-states-covering-new optimize
  output-module output-source readable-posix-inputs return-null-on-zero-malloc silent-klee-assume
  simplify-sym-indices smtlib-human-readable solver-optimize-divides track-instruction-time use-batching-search
  use-branch-cache use-call-paths use-cex-cache use-forked-solver use-independent-solver
  use-iterative-deepening-time-search use-visitor-hash verify-each warn-all-external-symbols
  warnings-only-to-file watchdog`;

const FILES = 30;
const BRANCHES = 15_000;
const BRANCHES_PER_FILE = BRANCHES / FILES;
const LINES_PER_BRANCH = 4;
const CORE = 500;
const REGIONS = 70;
const REGION_SIZE = 50;

type Random = () => number;

interface Parameter {
  name: string;
  type: "boolean" | "numerical" | "categorical";
  valueType: "boolean" | "int" | "float" | "string";
  value: (boolean | number | string)[];
  /** The value at a share of the way through the domain. */
  at: (share: number) => boolean | number | string;
}

/** Mulberry32. */
function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

const words = (text: string) => text.split(/\s+/);

function listed(name: string, value: string[] | boolean[]): Parameter {
  const isFlag = typeof value[0] === "boolean";
  const at = (share: number) => value[Math.floor(share * value.length)] ?? "";
  return {
    name,
    type: isFlag ? "boolean" : "categorical",
    valueType: isFlag ? "boolean" : "string",
    value,
    at,
  };
}

function ranged(name: string, min: number, max: number, decimals = 0): Parameter {
  const at = (share: number) => Number((min + share * (max - min)).toFixed(decimals));
  return { name, type: "numerical", valueType: decimals ? "float" : "int", value: [min, max], at };
}

const PARAMETERS = [
  ...Object.entries(CATEGORIES).map(([name, values]) => listed(name, words(values))),
  ...words(SIZES).map((name) => ranged(name, 1, 30)),
  ...words(INTEGERS).map((name) => ranged(name, 100, 5000)),
  ...words(FLOATS).map((name) => ranged(name, 0.01, 1, 3)),
  ...words(BOOLEANS).map((name) => listed(name, [false, true])),
];

function covered(shares: number[], random: Random): number[] {
  const high = (parameter: number) => (shares[parameter] ?? 0) >= 0.5;
  if (high(0) && high(PARAMETERS.length - 1) && random() < 0.4) return [];
  const branches = times(CORE, (branch) => branch + 1);
  for (let region = 0; region < REGIONS; region++) {
    const favoured = high((region % 5) * 7) === region % 3 > 0;
    const chance = (favoured ? 0.95 : 0.03) * (1 - region / REGIONS) ** 1.5;
    if (random() >= chance) continue;
    const first = CORE + 1 + region * Math.floor((BRANCHES - CORE) / REGIONS);
    const depth = REGION_SIZE * (0.5 + 0.5 * random());
    for (let step = 0; step < depth; step++) if (random() < 0.9) branches.push(first + step);
  }
  return branches;
}

function place(branch: number): string {
  const line = 2 + Math.floor((branch % BRANCHES_PER_FILE) / 2) * 2 * LINES_PER_BRANCH;
  return `File:src/part${Math.floor(branch / BRANCHES_PER_FILE)}.c Line:${line}`;
}

/** It compiles to the branches that `place` names. */
function sourceFile(file: number): string {
  const step = (index: number) =>
    `int step${file}_${index}(const char *text, int count) {\n  if (*text == 'x') {\n` +
    `    /* Count it. */\n    count += ${index};\n  }\n  return count;\n}\n\n`;
  const main = "int main(int count, char **words) { return 0 * step0_0(words[count - 1], 0); }\n";
  return times(BRANCHES_PER_FILE / 2, step).join("") + (file === 0 ? main : "");
}

export const sourceFiles = times(FILES, (file) => `src/part${file}.c`);

/** Writes the campaign into `folder`, and gives the options of `kleetune import` that read it. */
export async function generateCampaign(folder: string, trials: number): Promise<string[]> {
  const random = seeded(trials);
  const path = (name: string) => join(folder, name);
  await mkdir(path("src"), { recursive: true });

  const rows = [[...PARAMETERS.map(({ name }) => name), "Coverage"].join()];
  const coverage = await open(path("coverage.txt"), "w");
  for (let trial = 0; trial < trials; trial++) {
    const shares = times(PARAMETERS.length, random);
    const branches = covered(shares, random);
    const values = PARAMETERS.map(({ at }, index) => at(shares[index] ?? 0));
    rows.push([...values, branches.length].join());
    await coverage.write(`{${branches.join(", ")}}\n`);
  }
  await coverage.close();

  const hyperparameters = PARAMETERS.map((known) => ({ ...known, defaultValue: known.at(0) }));
  const places = times(BRANCHES, (branch) => [branch + 1, place(branch)]);
  await Promise.all([
    writeFile(path("trials.csv"), `${rows.join("\n")}\n`),
    writeFile(path("parameters.json"), JSON.stringify({ hyperparameters })),
    writeFile(path("branches.json"), JSON.stringify(Object.fromEntries(places))),
    ...sourceFiles.map((name, file) => writeFile(path(name), sourceFile(file))),
  ]);
  return [
    ...["--trials", path("trials.csv"), "--parameters", path("parameters.json")],
    ...["--coverage", path("coverage.txt"), "--branches", path("branches.json")],
    ...["--source", folder],
  ];
}
