#!/usr/bin/env python3
"""`kleetune reach` on real programs: beside a campaign on equal time, and on two analysers' warnings.

docs/benchmarks.md has the method. It needs two idle cores, taskset, gcov, and KLEE on the PATH.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Each program's folder, its executable in a build, and the sources that are analysed.
PROGRAMS = {
    "gcal": ("gcal-4.1", "src/gcal", "src/*.c"),
    "sed": ("sed-4.9", "sed/sed", "sed/*.c"),
    "jhead": ("jhead-3.06.0.1", "jhead", "*.c"),
}
ANALYSED = ("sed", "jhead")
LINES = 20
LISTEN = ("--listen", "127.0.0.1:0")


@dataclass(frozen=True)
class Bench:
    kleetune: Path
    targets: Path
    out: Path

    def run(self, data: str, *words: object, core: int = 0) -> str:
        command = ["taskset", "-c", core, self.kleetune, "--json", "--data-dir", self.out / data, *words]
        return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout

    def tree(self, program: str) -> Path:
        return self.targets / PROGRAMS[program][0]

    def binary(self, program: str) -> Path:
        return self.tree(program) / "obj-gcov" / PROGRAMS[program][1]

    def campaign_file(self, program: str, minutes: int) -> Path:
        bitcode = self.tree(program) / "obj-llvm" / f"{PROGRAMS[program][1]}.bc"
        file = self.out / f"{program}-{minutes}.toml"
        file.write_text(
            f'name = "c"\ntarget = {{ bitcode = "{bitcode}", binary = "{self.binary(program)}" }}\n'
            f'[budget]\nworkers = 1\niterations = 1\ntrials_per_iteration = 1000000\ntotal_time = "{minutes}m"\n'
        )
        return file

    def short_campaign(self, core: int, program: str) -> None:
        """Every measurement starts from a copy of it."""
        if not (self.out / program).exists():
            self.run(program, "run", self.campaign_file(program, 2), *LISTEN, core=core)

    def copy(self, program: str, name: str) -> str:
        shutil.rmtree(self.out / name, ignore_errors=True)
        shutil.copytree(self.out / program, self.out / name)
        return name

    def statements_run(self, data: str, program: str) -> set[str]:
        """By plain gcov, on the exported suite."""
        suite, counters = self.out / f"{data}.suite", self.out / f"{data}.counters"
        for folder in (suite, counters):
            shutil.rmtree(folder, ignore_errors=True)
        self.run(data, "export", "c", "--format", "suite", "--out", suite)
        variables = os.environ | {"GCOV_PREFIX": str(counters)}
        subprocess.run([suite / "run.sh", self.binary(program)], env=variables, check=True, capture_output=True)
        statements = set()
        for file in counters.rglob("*.gcda"):
            shutil.copy("/" / file.relative_to(counters).with_suffix(".gcno"), file.parent)
            report = json.loads(subprocess.run(["gcov", "-j", "-t", file], check=True, capture_output=True).stdout)
            for source in report["files"]:
                path = Path(report["current_working_directory"], source["file"]).resolve()
                text = path.read_text(errors="replace").split("\n")
                numbers = [line["line_number"] for line in source["lines"] if line["count"]]
                statements |= {f"{path}:{number}" for number in numbers if text[number - 1].rstrip().endswith(";")}
        return statements

    def beside_campaign(self, program: str, long_tests: Path, minutes: int, seed: int) -> None:
        long = self.copy(program, "long")
        self.run(long, "examples", "c", "add", "--ktest", *{test.parent for test in long_tests.rglob("*.ktest")})
        missed = self.statements_run(long, program) - self.statements_run(program, program)
        lines = set(random.Random(seed).sample(sorted(missed), LINES))
        seeking, going_on = self.copy(program, "seeking"), self.copy(program, "going-on")
        with ThreadPoolExecutor() as pool:
            search = pool.submit(self.run, seeking, "reach", "c", *sorted(lines), "--time", f"{minutes}m", *LISTEN)
            self.run(going_on, "run", self.campaign_file(program, 2 + minutes), *LISTEN, core=1)
        verdicts = Counter(answer["verdict"] for answer in json.loads(search.result()))
        reached, covered = (len(lines & self.statements_run(data, program)) for data in (seeking, going_on))
        print(
            f"{program}, {LINES} of {len(missed)} lines: reach runs {reached} {dict(verdicts)}, the campaign {covered}"
        )

    def analyse(self, program: str, analyser: str) -> Path:
        """One SARIF file, with a run for each source."""
        tree, file = self.tree(program), self.out / f"{program}-{Path(analyser).name}.sarif"
        headers = [header.parent for part in ("obj-gcov", "source") for header in sorted((tree / part).rglob("*.h"))]
        folders = dict.fromkeys(it for it in headers if it.name not in ("sys", "gnulib-tests", "malloc"))
        flags = ["-DHAVE_CONFIG_H", '-DLOCALEDIR=""', *(f"-I{folder}" for folder in folders)]
        if "clang" in analyser:
            flags += ["--analyze", "--analyzer-output", "sarif", "-o", "-"]
        else:
            flags += ["-std=gnu17", "-fanalyzer", "-fdiagnostics-format=sarif-stderr", "-S", "-o", os.devnull]
        runs: list[Any] = []
        sources = sorted((tree / "source").glob(PROGRAMS[program][2]))
        for source in (it for it in sources if any((tree / "obj-gcov").rglob(f"*{it.stem}.gcno"))):
            done = subprocess.run([analyser, *flags, source], check=True, capture_output=True)
            runs += json.loads(done.stdout or done.stderr)["runs"]
        file.write_text(json.dumps({"version": "2.1.0", "runs": runs}))
        return file

    def triage(self, core: int, program: str, sarif: Path, minutes: int) -> None:
        data = self.copy(program, sarif.stem)
        answers = self.run(data, "reach", "c", "--sarif", sarif, "--time", f"{minutes}m", *LISTEN, core=core)
        print(sarif.stem, dict(Counter(answer["verdict"] for answer in json.loads(answers))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kleetune", type=Path, default=Path("target/release/kleetune"))
    parser.add_argument("--targets", type=Path, required=True, help="the folder that get-targets.sh filled")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs' own files")
    parser.add_argument("--lines-of", choices=PROGRAMS, default="sed", help="the program whose lines are sought")
    parser.add_argument("--long-tests", type=Path, help="the .ktest files of a long campaign on it")
    parser.add_argument("--analysers", nargs="*", default=[], help="clang, or GCC 13 or later")
    parser.add_argument("--minutes", type=int, default=5, help="of each search")
    parser.add_argument("--seed", type=int, default=1, help="chooses the lines")
    args = parser.parse_args()
    bench = Bench(args.kleetune.resolve(), args.targets.resolve(), args.out.resolve())
    bench.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        if args.long_tests:
            bench.short_campaign(0, args.lines_of)
            bench.beside_campaign(args.lines_of, args.long_tests, args.minutes, args.seed)
        for analyser in args.analysers:
            list(pool.map(bench.short_campaign, (0, 1), ANALYSED))
            files = list(pool.map(bench.analyse, ANALYSED, [analyser] * 2))
            list(pool.map(bench.triage, (0, 1), ANALYSED, files, [args.minutes] * 2))


if __name__ == "__main__":
    main()
