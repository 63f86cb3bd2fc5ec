"""What the daemon's benchmarks share: a campaign on the tests' stand-in for KLEE, and the daemon's CPU time."""

import os
import subprocess
from pathlib import Path

SUPPORT = Path(__file__).resolve().parents[1] / "tests/it/support"


def cpu_seconds(pid: int) -> float:
    """Of the process itself, without the trials that it starts."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def write_campaign(folder: Path, entries: str) -> Path:
    subprocess.run(["cc", "-O1", SUPPORT / "stand_in.c", "-o", "klee"], cwd=folder, check=True)
    subprocess.run(["cc", "--coverage", SUPPORT / "sample.c", "-o", "sample"], cwd=folder, check=True)
    (folder / "sample.bc").write_bytes(subprocess.check_output([folder / "klee", "--stand-in-bitcode=14.0.6"]))
    file = folder / "campaign.toml"
    file.write_text(
        'name = "bench"\ntarget = { bitcode = "sample.bc", binary = "sample" }\n'
        f'engine = {{ klee = "./klee", sandbox = "none" }}\nspace.preset = "symtuner"\n{entries}'
    )
    return file
