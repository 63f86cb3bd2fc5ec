#!/usr/bin/env python3
"""kleetune beside the real SymTuner and AFL++, on equal wall time and one core each.

Each finished run leaves a small table under --results, and the same command goes on with the runs that have none.
docs/benchmarks.md has the method. It needs bubblewrap, taskset, and a Python with NumPy for SymTuner.
"""

import argparse
import csv
import json
import queue
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = {
    "gcal": "gcal-4.1/obj-{}/src/gcal",
    "grep": "grep-3.8/obj-{}/src/grep",
    "sed": "sed-4.9/obj-{}/sed/sed",
    "bc": "bc-1.07.1/obj-{}/bc/bc",
    "diff": "diffutils-3.8/obj-{}/src/diff",
    "m4": "m4-1.4.19/obj-{}/src/m4",
    "jq": "jq-1.6/obj-{}/jq",
    "jhead": "jhead-3.06.0.1/obj-{}/jhead",
}
BESIDE_SYMTUNER = ["gcal", "grep", "sed", "bc", "diff", "m4"]
BESIDE_AFL = ["gcal", "grep", "sed", "bc", "m4", "jhead"]
AFL = "afl"
MUTATING = [AFL, "together", "alone"]
PEER = "peer"
KEPT_COLUMNS = ["search", "Finished After", "Coverage", "Accumulated Coverage"]
ON_PEERS_SPACE = '[space]\nfile = "../../spaces.json"\n'
# The entries of each arm's campaign file, after those of [budget] that all arms share.
ARMS = {
    "frontier": "",
    "same-space": ON_PEERS_SPACE,
    "together": '[mutation]\nshare = "auto"\n',
    # The baseline trial cannot be left out, but with this it follows a single path.
    "alone": "[mutation]\nshare = 1\n[space.fixed]\nmax-forks = 0\n",
    AFL: "",
    "examples": f'[[examples]]\neach = "{Path(__file__).resolve().parents[1]}/configs/campaigns/bc-examples"\n',
    "symtuner": f'trial_time = "10s"\n{ON_PEERS_SPACE}[tuner]\nkind = "symtuner"\ngrowing_time = true\n',
}
LOOKS = {
    PEER: ("SymTuner", "#8a8f98"),
    "frontier": ("frontier", "#2b7bd4"),
    "same-space": ("frontier on SymTuner's space", "#e69f00"),
    "examples": ("frontier with examples", "#cc79a7"),
    "symtuner": ("kleetune's symtuner", "#009e73"),
}
# These arms are not timed: they end after their iterations.
SYMETRA = """trial_time = "2s"
grace_time = "6s"
trials_per_iteration = 70
iterations = 3
[space]
preset = "symetra"
[review]
mode = "{}"
[tuner]
kind = "symtuner"
fresh_iterations = true
"""
REVIEWS = {"autopilot": "autopilot", "control": "continue"}


@dataclass(frozen=True)
class Run:
    program: str
    arm: str
    minutes: int | None
    repeat: int

    @property
    def has_curve(self) -> bool:
        return self.minutes is not None and self.arm not in MUTATING

    @property
    def series(self) -> str:
        return f"{self.program}-{self.minutes}m-{self.arm}" if self.minutes else f"{self.program}-{self.arm}"

    @property
    def name(self) -> str:
        return f"{self.series}.{self.repeat}"


def plan(repeats: int) -> list[Run]:
    """Whole rounds first, so that a benchmark that is cut short has every arm equally often."""
    runs = []
    for repeat in range(1, repeats + 1):
        runs += [Run(program, arm, 10, repeat) for program in BESIDE_SYMTUNER for arm in (PEER, "frontier")]
        runs += [Run(program, "same-space", 10, repeat) for program in BESIDE_SYMTUNER]
        runs += [Run(program, arm, 10, repeat) for program in BESIDE_AFL for arm in (AFL, "together")]
        runs += [Run(program, "alone", 10, repeat) for program in BESIDE_AFL]
        runs += [Run("bc", "examples", 10, repeat), Run("sed", "symtuner", 10, repeat), Run("jq", "frontier", 10, repeat)]
    return [*(Run("gcal", arm, None, 1) for arm in REVIEWS), *runs, Run("gcal", PEER, 60, 1), Run("gcal", "frontier", 60, 1), Run("gcal", "together", 60, 1)]


def pinned(cores: list[int]) -> list[object]:
    return ["taskset", "-c", ",".join(map(str, cores))]


def median_and_range(arm: dict[str, Any]) -> str:
    median = f"{arm['median']:,.0f}"
    return f"{median} ({arm['min']:,}-{arm['max']:,})" if len(arm["acc"]) > 1 else median


@dataclass(frozen=True)
class Bench:
    kleetune: Path
    klee: Path
    symtuner: Path
    targets: Path
    results: Path
    out: Path
    afl: list[str]

    def ask(self, data: Path, *words: object) -> Any:
        command = [self.kleetune, "--json", "--data-dir", data, *words]
        return json.loads(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)

    def builds(self, program: str) -> tuple[Path, Path]:
        return self.targets / f"{PROGRAMS[program].format('llvm')}.bc", self.targets / PROGRAMS[program].format("gcov")

    def peer(self, *words: object) -> list[object]:
        main = f"import sys; sys.path.insert(0, {str(self.symtuner)!r}); from symtuner.bin import main; main()"
        return [sys.executable, "-c", main, *words]

    def write_peers_space(self) -> None:
        """SymTuner's own space, less the options that this KLEE would refuse in every trial."""
        subprocess.run(list(map(str, self.peer("--generate-search-space-json"))), cwd=self.out, check=True)
        known = subprocess.run([self.klee, "--help-hidden"], capture_output=True, text=True, check=True).stdout
        tables = json.loads((self.out / "example-space.json").read_text())
        for name, table in tables.items():
            tables[name] = {key: it for key, it in table.items() if key.startswith("-sym-") or f" -{key}" in known}
        # SymTuner was written for KLEE 2, and KLEE 3's default allocator makes some targets slow to start.
        if " --kdalloc" in known:
            tables["defaults"]["-kdalloc"] = "false"
        (self.out / "spaces.json").write_text(json.dumps(tables, indent=1))

    def run_peer(self, run: Run, folder: Path, cores: list[int]) -> None:
        assert run.minutes, "SymTuner needs a time"
        bitcode, binary = self.builds(run.program)
        # SymTuner writes counters into the build, so its sandbox shows it a copy in the same place.
        build = binary.parents[1]
        shutil.copytree(build, folder / "build", symlinks=True)
        # Its gcov starts beside the binary. With this link it also finds the sources of a build that compiles from its top.
        (folder / "build/source").symlink_to(build.with_name("source"))
        sandbox = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
        sandbox += ["--bind", folder, folder, "--bind", folder / "build", build, "--unshare-all", "--die-with-parent"]
        seconds = 60 * run.minutes
        options = ["-t", seconds, "--minimum-time-budget", 10, "--minimum-time-portion", 0]
        options += ["-s", self.out / "spaces.json", "-d", folder / "out", "--klee", self.klee]
        options += ["--klee-replay", self.klee.with_name("klee-replay"), shutil.copy(bitcode, folder), binary]
        limits = [*pinned(cores), "timeout", "-sKILL", seconds + 3, "prlimit", "--stack=unlimited"]
        with (folder / "log").open("w") as log:
            subprocess.run(list(map(str, limits + sandbox + self.peer(*options))), stdout=log, stderr=log, check=False)
        counts = [int(line.split(",")[1]) for line in (folder / "out/coverage.csv").read_text().splitlines()]
        if not any(counts):
            sys.exit(f"{run.name}: SymTuner counted no branch, so it had nothing to learn from; see {folder / 'log'}")
        shutil.rmtree(folder / f"out/iteration-{len(counts)}", ignore_errors=True)
        self.ask(folder / "data", "import", run.name, "--klee-out", folder / "out", "--binary", binary)

    def write_campaign(self, run: Run, folder: Path, cores: list[int]) -> None:
        bitcode, binary = self.builds(run.program)
        timed = f'total_time = "{run.minutes}m"\niterations = 1\ntrials_per_iteration = 1000000\n'
        tables = timed + ARMS[run.arm] if run.minutes else SYMETRA.format(REVIEWS[run.arm])
        tables += f"{'' if '[tuner]' in tables else '[tuner]'}\nseed = {run.repeat}\n"
        (folder / "campaign.toml").write_text(
            f'name = "{run.name}"\ntarget = {{ bitcode = "{bitcode}", binary = "{binary}" }}\n'
            f'engine.klee = "{self.klee}"\n[budget]\nworkers = {len(cores)}\n{tables}'
        )

    def run_afl(self, run: Run, folder: Path, cores: list[int]) -> None:
        assert run.minutes, "AFL++ needs a time"
        self.write_campaign(run, folder, cores)
        command = [*pinned(cores), *self.afl, folder / "campaign.toml", folder, 60 * run.minutes]
        figures = json.loads(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)
        figures["acc"] = self.measure(run, folder / "tests")
        self.result(run).write_text(json.dumps(figures) + "\n")

    def measure(self, run: Run, tests: Path) -> int:
        folders = {test.parent for test in tests.rglob("*.ktest")}
        return self.ask(tests.with_name("data"), "measure", self.builds(run.program)[1], *folders)["covered"]

    def run_ours(self, run: Run, folder: Path, cores: list[int]) -> None:
        self.write_campaign(run, folder, cores)
        command = [*pinned(cores), self.kleetune, "--data-dir", folder / "data", "run", folder / "campaign.toml"]
        with (folder / "log").open("w") as log:
            # `run` would wait for ever through a pause.
            patience = 60 * (run.minutes + 10) if run.minutes else 4 * 3600
            command += ["--listen", "127.0.0.1:0"]
            subprocess.run(list(map(str, command)), stdout=log, stderr=log, check=True, timeout=patience)

    def run(self, run: Run, cores: list[int]) -> None:
        folder = self.out / "runs" / run.name
        # A timed run that was cut short starts again, and the other goes on.
        if run.minutes:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        if run.arm == AFL:
            return self.run_afl(run, folder, cores)
        (self.run_peer if run.arm == PEER else self.run_ours)(run, folder, cores)
        if run.arm in MUTATING:
            self.ask(folder / "data", "export", run.name, "--format", "tests", "--out", folder / "tests")
            status = self.ask(folder / "data", "status", run.name)
            figures = {key: status["mutation"][key] for key in ("seconds", "executions")} | status["acc_by_origin"]
            in_time = self.ask(folder / "data", "compare", run.name, "--at", f"{run.minutes}m")["arms"][0]["median"]
            figures["acc"] = min(self.measure(run, folder / "tests"), int(in_time))
            self.result(run).write_text(json.dumps(figures) + "\n")
            return
        self.ask(folder / "data", "export", run.name, "--format", "csv", "--out", folder / "trials.csv")
        with (folder / "trials.csv").open(encoding="utf-8-sig") as source, (folder / "kept.csv").open("w") as kept:
            writer = csv.DictWriter(kept, KEPT_COLUMNS, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(csv.DictReader(source))
        if not run.minutes:
            iterations = self.ask(folder / "data", "status", run.name)["iterations"]
            figures = [{key: it[key] for key in ("trials", "acc", "acc_30", "n_failed")} for it in iterations]
            edits = [{"edits": [edit["text"] for edit in it["edits"]]} for it in iterations]
            self.result(run).write_text(json.dumps([a | b for a, b in zip(figures, edits)], indent=1) + "\n")
        else:
            shutil.copy(folder / "kept.csv", self.result(run))
        if run.minutes and run.arm != PEER:
            self.result(run).with_suffix(".json").write_text(json.dumps(self.shares(run, folder / "data")) + "\n")
        print("finished", run.name, flush=True)

    def shares(self, run: Run, data: Path) -> dict[str, Any]:
        """Whose the branches are, and where the trials' time went."""
        times = [it["times"] for it in self.ask(data, "trials", run.name) if it["times"]]
        total = sum(sum(it.values()) for it in times)
        parts = {part: round(sum(it[part] for it in times) / total, 3) for part in times[0]}
        return {"trials": len(times), **parts, **self.ask(data, "status", run.name)["acc_by_origin"]}

    def result(self, run: Run) -> Path:
        return self.results / f"{run.name}.{'csv' if run.has_curve else 'json'}"

    def report(self, runs: list[Run], data: Path) -> None:
        timed = [run for run in runs if run.has_curve and self.result(run).exists()]
        for run in timed:
            self.ask(data, "import", run.name, "--trials", self.result(run))
            self.ask(data, "repeats", run.name, "--of", run.series)
        series = {run.series: run for run in timed}
        ratios: dict[str, list[float]] = {}
        print("| Program | Minutes | Arm | Runs | Acc | SymTuner's | Ratio | A12 |", "| --- " * 8 + "|", sep="\n")
        for name, run in series.items():
            peer = Run(run.program, PEER, run.minutes, 1).series
            if run.arm == PEER or peer not in series:
                continue
            comparison = self.ask(data, "compare", name, peer, "--at", f"{run.minutes}m")
            cells = " | ".join(map(median_and_range, comparison["arms"]))
            pair, count = comparison["pairs"][0], len(comparison["arms"][0]["acc"])
            ratios.setdefault(f"{run.arm}, {run.minutes} minutes", []).append(pair["ratio"])
            print(f"| {run.program} | {run.minutes} | {LOOKS[run.arm][0]} | {count} | {cells} | {pair['ratio']:.2f} | {pair['a12']:.2f} |")
        for arm, values in ratios.items():
            print(f"{arm}: geometric mean {statistics.geometric_mean(values):.2f} over {len(values)} programs")
        self.report_mutation([run for run in runs if run.arm in MUTATING and run.minutes == 10 and self.result(run).exists()])
        for run in runs:
            if (figures := self.result(run).with_suffix(".json")).exists():
                print(run.name, figures.read_text(), end="")

    def report_mutation(self, runs: list[Run]) -> None:
        acc: dict[tuple[str, str], list[int]] = {}
        for run in runs:
            acc.setdefault((run.program, run.arm), []).append(json.loads(self.result(run).read_text())["acc"])
        median = {key: statistics.median(values) for key, values in acc.items()}
        for other in (AFL, "alone"):
            both = [it for it in BESIDE_AFL if (it, "together") in median and (it, other) in median]
            if ratios := {it: round(median[it, "together"] / median[it, other], 2) for it in both}:
                print(f"together against {other}: {ratios}, geometric mean {statistics.geometric_mean(ratios.values()):.2f}")

    def plot(self, runs: list[Run], data: Path, file: Path) -> None:
        import matplotlib.pyplot as plt

        panels: dict[tuple[str, int], dict[str, str]] = {}
        for run in runs:
            if run.minutes and run.has_curve and self.result(run).exists():
                panels.setdefault((run.program, run.minutes), {})[run.series] = run.arm
        figure, [axes] = plt.subplots(1, len(panels), figsize=(3.2 * len(panels), 3.4), layout="constrained", squeeze=False)
        lines = {}
        for ((program, length), done), axis in zip(panels.items(), axes):
            comparison = self.ask(data, "compare", *done, "--at", f"{length}m")
            minutes = [step / 60 for step in comparison["steps"]]
            for arm in comparison["arms"]:
                low, median, high = ([it[key] for it in arm["curve"]] for key in ("min", "median", "max"))
                label, colour = LOOKS[done[arm["name"]]]
                [lines[label]] = axis.step(minutes, median, where="post", color=colour)
                axis.fill_between(minutes, low, high, step="post", alpha=0.2, color=colour, linewidth=0)
            axis.set(title=f"{program}, {length} minutes", xlabel="Minutes", ylabel="Acc", ylim=0)
        figure.legend(list(lines.values()), list(lines), frameon=False, loc="outside lower center", ncols=len(LOOKS))
        figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kleetune", type=Path, default=Path("target/release/kleetune"))
    parser.add_argument("--klee", type=Path, required=True, help="the executable, with klee-replay beside it")
    parser.add_argument("--symtuner", type=Path, required=True, help="a checkout of skkusal/symtuner")
    parser.add_argument("--targets", type=Path, required=True, help="the folder that get-targets.sh filled")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs' own files")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    parser.add_argument("--cores", type=int, nargs="+", default=[0], help="idle cores, each of which takes one run at a time")
    parser.add_argument("--afl", default="cargo bench -q --bench afl --", help="the command that runs benches/afl")
    parser.add_argument("--plot", type=Path, help="draw the curves into this image, with Matplotlib")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="*", default=[""], metavar="TEXT", help="run what has one of these in its name; none only reports")
    args = parser.parse_args()
    bench = Bench(*(path.resolve() for path in (args.kleetune, args.klee, args.symtuner, args.targets, args.results, args.out)), args.afl.split())
    bench.out.mkdir(parents=True, exist_ok=True)
    bench.results.mkdir(parents=True, exist_ok=True)
    bench.write_peers_space()
    idle: queue.Queue[int] = queue.Queue()
    for core in args.cores:
        idle.put(core)

    def on_idle_core(run: Run) -> None:
        core = idle.get()
        try:
            bench.run(run, [core])
        finally:
            idle.put(core)

    runs = plan(args.repeats)
    waiting = [run for run in runs if not bench.result(run).exists() and any(text in run.name for text in args.only)]
    with ThreadPoolExecutor(len(args.cores)) as pool:
        list(pool.map(on_idle_core, waiting))
    with tempfile.TemporaryDirectory() as data:
        bench.report(runs, Path(data))
        if args.plot:
            bench.plot(runs, Path(data), args.plot)


if __name__ == "__main__":
    main()
