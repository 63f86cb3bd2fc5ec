#!/usr/bin/env python3
"""What the daemon itself costs over a long campaign of stand-in trials, with event clients attached.

One client in ten never reads.
"""

import argparse
import json
import os
import re
import selectors
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from stand_in import cpu_seconds, write_campaign

REPORTS = 10
IDLE_SECONDS = 30


def soak(kleetune: list[str], folder: Path, trials: int, clients: int, tuner: str, linger: int) -> None:
    command = [*kleetune, "serve", "--listen", "127.0.0.1:0", "--log-format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as daemon:
        assert daemon.stdout and daemon.stderr
        try:
            port, token = re.findall(r":(\d+)/\?token=(\w+)", daemon.stdout.readline().decode())[0]
            selector = selectors.DefaultSelector()
            selector.register(daemon.stderr, selectors.EVENT_READ)
            streams = [socket.create_connection(("127.0.0.1", int(port))) for _ in range(clients)]
            for number, stream in enumerate(streams):
                stream.sendall(f"GET /api/v1/events?token={token} HTTP/1.0\r\n\r\n".encode())
                if number % 10:
                    selector.register(stream, selectors.EVENT_READ)
            entries = f'tuner.kind = "{tuner}"\nbudget = {{ iterations = 1, trials_per_iteration = {trials} }}\n'
            subprocess.run([*kleetune, "submit", write_campaign(folder, entries)], check=True)

            print("| Trials | Storing one, median ms | Daemon's CPU for one, ms | Open files | Memory, MB |")
            done, unread, storing, used = 0, b"", [], cpu_seconds(daemon.pid)
            while done < trials:
                for key, _ in selector.select():
                    data = os.read(key.fd, 1 << 16)
                    if not data:
                        raise SystemExit("the daemon or one of its streams has ended")
                    if key.fileobj is daemon.stderr:
                        *lines, unread = (unread + data).split(b"\n")
                        entries = [json.loads(line) for line in lines]
                        if any(entry.get("state") == "paused" for entry in entries):
                            raise SystemExit(entries)
                        storing += [entry["store_seconds"] for entry in entries if "store_seconds" in entry]
                if len(storing) >= min(trials // REPORTS, trials - done):
                    done, before, used = done + len(storing), used, cpu_seconds(daemon.pid)
                    # A dashboard asks for the status too.
                    subprocess.run([*kleetune, "status"], check=True, stdout=subprocess.DEVNULL)
                    memory = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[0]
                    files = len(os.listdir(f"/proc/{daemon.pid}/fd"))
                    costs = f"{1000 * statistics.median(storing):.1f} | {1000 * (used - before) / len(storing):.1f}"
                    print(f"| {done:,} | {costs} | {files} | {int(memory) // 1000} |", flush=True)
                    storing = []
            time.sleep(2)
            used = cpu_seconds(daemon.pid)
            time.sleep(IDLE_SECONDS)
            print(f"idle, with the clients: {(cpu_seconds(daemon.pid) - used) / IDLE_SECONDS:.2%} of a core")
            if linger:
                time.sleep(linger)
                memory = re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[0]
                print(f"memory {linger} s later: {int(memory) // 1000} MB")
        finally:
            daemon.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kleetune", default="target/release/kleetune")
    parser.add_argument("--trials", type=int, default=100_000)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--tuner", default="frontier")
    parser.add_argument("--linger", type=int, default=330, help="seconds to idle before a last look at the memory")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        soak([args.kleetune, "--data-dir", f"{folder}/data"], Path(folder), args.trials, args.clients, args.tuner, args.linger)


if __name__ == "__main__":
    main()
