#!/usr/bin/env python3
"""The original SymTuner as an arm of a study, in the current folder.

It needs a checkout of skkusal/symtuner beside this file, NumPy, bubblewrap, and KLEE on the PATH.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().with_name("symtuner")
REPLAYER = Path.cwd() / "replay"
# With its own 30 s, SymTuner would never get past the 20 trials in which it only explores.
SHORTEST_TRIAL_SECONDS = 10
# The study ends a command that exceeds its 6 GiB. With these limits a greedy process costs SymTuner only one trial or test.
KLEE_BYTES = 4 << 30
REPLAY_BYTES = 1 << 30


def symtuner(seed: int, *words: object) -> list[str]:
    seeding = f"import random, numpy; random.seed({seed}); numpy.random.seed({seed})"
    main = f"import sys; sys.path.insert(0, {str(CHECKOUT)!r}); from symtuner.bin import main; main()"
    return [sys.executable, "-c", f"{seeding}; {main}", *map(str, words)]


def write_space() -> None:
    """SymTuner's own, less the options that this KLEE would refuse in every trial."""
    subprocess.run(symtuner(0, "--generate-search-space-json"), check=True)
    known = subprocess.run(["klee", "--help-hidden"], capture_output=True, text=True, check=True).stdout
    tables = json.loads(Path("example-space.json").read_text())
    for name, table in tables.items():
        tables[name] = {key: it for key, it in table.items() if key.startswith("-sym-") or f" -{key}" in known}
    # SymTuner was written for KLEE 2, and KLEE 3's default allocator makes some targets slow to start.
    if " --kdalloc" in known:
        tables["defaults"]["-kdalloc"] = "false"
    Path("spaces.json").write_text(json.dumps(tables))


def build_of(binary: Path) -> Path:
    return next(folder for folder in binary.parents if folder.name == "obj-gcov")


def sandbox(binary: Path) -> list[str]:
    here = Path.cwd()
    words = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
    words += ["--bind", str(here), str(here), "--bind", str(here / "build"), str(build_of(binary))]
    return [*words, "--unshare-all", "--die-with-parent", "prlimit", "--stack=unlimited"]


def trial_seconds(bitcode: Path, binary: Path) -> int:
    """KLEE's watchdog counts the start-up, and would end shorter trials before they explore."""
    options = ["--libc=uclibc", "--posix-runtime", "--optimize", "--disable-inlining", "--max-instructions=1"]
    start = time.monotonic()
    subprocess.run([*sandbox(binary), "klee", *options, "--output-dir=/tmp/out", bitcode.name], check=True)
    return max(SHORTEST_TRIAL_SECONDS, round(2 * (time.monotonic() - start)))


def write_replayer() -> None:
    """SymTuner gives up on a replay after 0.1 s, but leaves the target running on the only core."""
    REPLAYER.write_text(f'#!/bin/sh\nexec prlimit --cpu=1 --data={REPLAY_BYTES} klee-replay "$@"\n')
    REPLAYER.chmod(0o755)


def prepare(bitcode: Path, binary: Path) -> None:
    write_space()
    write_replayer()
    shutil.copy(bitcode, ".")
    # SymTuner writes counters into the build, so its sandbox shows it a copy in the same place.
    shutil.copytree(build_of(binary), "build", symlinks=True)
    # Its gcov starts beside the binary. With this link it also finds the sources of a build that compiles from its top.
    Path("build/source").symlink_to(build_of(binary).with_name("source"))
    Path("trial_seconds").write_text(str(trial_seconds(bitcode, binary)))


def run(bitcode: Path, binary: Path, seconds: int, seed: int) -> None:
    here = Path.cwd()
    first_trials = ["--minimum-time-budget", Path("trial_seconds").read_text(), "--minimum-time-portion", 0]
    files = ["--klee-replay", REPLAYER, "-s", "spaces.json", "-d", here / "out", here / bitcode.name, binary]
    limited = [*sandbox(binary), "prlimit", f"--data={KLEE_BYTES}"]
    os.execvp("bwrap", limited + symtuner(seed, "-t", seconds, *first_trials, *files))


def check() -> None:
    """Without feedback SymTuner is a random search, and its tests must not pass for its own."""
    if not any(int(line.split(",")[1]) for line in Path("out/coverage.csv").read_text().splitlines()):
        shutil.rmtree("out")
        sys.exit("SymTuner counted no branch, so it had nothing to learn from")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prepare", "run", "check"])
    parser.add_argument("bitcode", type=Path)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.step == "prepare":
        prepare(args.bitcode, args.binary)
    elif args.step == "run":
        run(args.bitcode, args.binary, args.seconds, args.seed)
    else:
        check()


if __name__ == "__main__":
    main()
