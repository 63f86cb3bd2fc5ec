#!/usr/bin/env python3
"""How busy the daemon keeps a large Slurm queue. The queue and its trials are simulated; the daemon is the real one.

docs/clusters.md has the method.
"""

import argparse
import heapq
import os
import random
import subprocess
import tempfile
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from stand_in import cpu_seconds, write_campaign

# They hand their work to the Queue through files, in the folder above their own.
COMMANDS = {
    "sbatch": 'echo >> sbatch.calls; printf "%s\\n" "$@" > new.$$; mv new.$$ spool/$$; echo $$',
    "squeue": "echo >> squeue.calls; cat listing",
    "scancel": "",
    "scontrol": "echo MaxJobCount = 1000000",
}
# This many jobs really run their stand-in trial, and the others repeat those results.
REAL_RESULTS = 40
TICK_SECONDS = 0.05


@dataclass(order=True)
class Job:
    end: float
    id: str = field(compare=False)
    link: Path = field(compare=False)

    def line(self, state: str) -> str:
        return f"{self.id}|{self.link.name}|{state}|simulated|Resources|{self.link.parent}\n"


@dataclass
class Queue:
    folder: Path
    kleetune: Path
    slots: int
    trial_seconds: float
    pending: deque[Job] = field(default_factory=deque)
    running: list[Job] = field(default_factory=list)
    results: list[bytes] = field(default_factory=list)
    rng: random.Random = field(default_factory=lambda: random.Random(1))
    finished: int = 0

    def install(self) -> None:
        for name in ("bin", "spool"):
            (self.folder / name).mkdir()
        for name, script in COMMANDS.items():
            (self.folder / "bin" / name).write_text(f'#!/bin/sh\ncd "${{0%/*}}/.."\n{script}\n')
            (self.folder / "bin" / name).chmod(0o755)
        os.environ["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"

    def tick(self) -> None:
        time.sleep(TICK_SECONDS)
        self.take_submissions()
        now = time.monotonic()
        while self.running and self.running[0].end <= now:
            self.finish(heapq.heappop(self.running))
        while self.pending and len(self.running) < self.slots:
            job = self.pending.popleft()
            (job.link / "node").write_text("simulated\n")
            job.end = now + self.trial_seconds * self.rng.uniform(0.9, 1.1)
            heapq.heappush(self.running, job)
        lines = [job.line("RUNNING") for job in self.running] + [job.line("PENDING") for job in self.pending]
        (self.folder / "listing.new").write_text("".join(lines))
        (self.folder / "listing.new").rename(self.folder / "listing")

    def take_submissions(self) -> None:
        for file in (self.folder / "spool").iterdir():
            words = file.read_text().splitlines()
            last = next((int(word.rpartition("-")[2]) for word in words if word.startswith("--array=")), 0)
            self.pending.extend(Job(0, f"{file.name}_{it}", Path(words[-1], str(it))) for it in range(last + 1))
            file.unlink()

    def finish(self, job: Job) -> None:
        trial = job.link.readlink()
        if len(self.results) < REAL_RESULTS:
            # In a folder of its own, since the daemon deletes a trial's as soon as it has the result.
            twin = self.folder / f"real-{len(self.results)}"
            subprocess.run(["cp", "-r", trial, twin], check=True)
            subprocess.run([self.kleetune, "run-trial", twin], check=True)
            self.results.append((twin / "result.json").read_bytes())
        (trial / "result.new").write_bytes(self.rng.choice(self.results))
        (trial / "result.new").rename(trial / "result.json")
        self.finished += 1

    def calls(self, command: str) -> int:
        return (self.folder / f"{command}.calls").stat().st_size


def measure(queue: Queue, workers: int, seconds: float) -> None:
    file = write_campaign(
        queue.folder,
        f'executor.kind = "slurm"\nbudget = {{ iterations = 1, trials_per_iteration = 10000000, workers = {workers} }}\n',
    )
    kleetune = [queue.kleetune, "--data-dir", queue.folder / "data"]
    trial_seconds, queue.trial_seconds = queue.trial_seconds, 0
    with subprocess.Popen([*kleetune, "submit", file], stdout=subprocess.DEVNULL) as submit:
        while submit.poll() is None:
            queue.tick()
    if submit.returncode:
        raise SystemExit("the campaign was refused")
    queue.trial_seconds = trial_seconds
    command = [*kleetune, "serve", "--listen", "127.0.0.1:0"]
    with (queue.folder / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as daemon:
        try:
            began = now = time.monotonic()
            busy = 0.0
            while now < began + seconds:
                running = len(queue.running)
                queue.tick()
                before, now = now, time.monotonic()
                busy += running * (now - before)
            print(
                f"{busy / (now - began) / queue.slots:.1%} of {queue.slots:,} slots busy; "
                f"{queue.finished / seconds:.1f} trials a second; the daemon used {cpu_seconds(daemon.pid) / seconds:.0%} of a core; "
                f"{60 * queue.calls('sbatch') / seconds:.1f} sbatch and {60 * queue.calls('squeue') / seconds:.1f} squeue a minute"
            )
        finally:
            daemon.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kleetune", type=Path, default=Path("target/release/kleetune"))
    parser.add_argument("--slots", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=1000, help="the campaign's cap on trials in flight")
    parser.add_argument("--trial-seconds", type=float, default=120)
    parser.add_argument("--seconds", type=float, default=600, help="how long to measure, from the daemon's start")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        queue = Queue(Path(folder), args.kleetune.resolve(), args.slots, args.trial_seconds)
        queue.install()
        measure(queue, args.workers, args.seconds)


if __name__ == "__main__":
    main()
