"""The programs in benchmarks/: building them, running them under warpsim, and their recordings from real GPUs."""

import hashlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BENCHMARKS = ROOT / "benchmarks"
WARPSIM = ROOT / "build/bin/warpsim"
NVCC_FLAGS = ["-O3", "-std=c++17", "-arch=sm_90", "-cudart", "shared", "-lineinfo"]
SIZES = ["small", "large"]

# Ways to take L1 or occupancy from a program that is linked with SQUEEZABLE, and the environment that asks for each.
SQUEEZABLE = (str(BENCHMARKS / "squeeze.cu"), "-Xlinker", "--wrap=cudaLaunchKernel,--wrap=__cudaLaunchKernel")
SQUEEZES = {
    "free": [],
    "l1_60k": ["CARVEOUT_PCT=73"],
    "l1_28k": ["CARVEOUT_PCT=100"],
    "warps_16": ["MAX_WARPS=16"],
    "warps_8": ["MAX_WARPS=8"],
}

Json = dict[str, Any]


def build(sources: Sequence[Path], extra: Sequence[str] = ()) -> dict[str, Path]:
    """Compiles the sources, or finds them compiled from the same inputs, and returns the programs by name."""
    try:
        version = subprocess.check_output(["nvcc", "--version"])
    except FileNotFoundError:
        raise SystemExit("nvcc is not on PATH; scripts/install-cuda installs it") from None
    command = ["nvcc", *NVCC_FLAGS, "-I", str(BENCHMARKS), *extra]
    shared = sorted([*BENCHMARKS.rglob("*.h"), *BENCHMARKS.glob("*.cu")])
    common = version + str(command).encode() + b"".join(path.read_bytes() for path in shared)

    def one(source: Path) -> tuple[str, Path]:
        program = (
            ROOT / "build/benchmarks" / hashlib.sha256(common + source.read_bytes()).hexdigest()[:16] / source.stem
        )
        if not program.exists():
            program.parent.mkdir(parents=True, exist_ok=True)
            partial = program.with_suffix(f".{os.getpid()}")
            subprocess.run([*command, str(source), "-o", str(partial)], check=True)
            partial.rename(program)
        return source.stem, program

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(pool.map(one, sources))


def sources_in(folders: Sequence[Path], only: Sequence[str]) -> list[Path]:
    """All the programs of the folders, or those named."""
    sources = [source for folder in folders for source in sorted(folder.glob("*.cu"))]
    if unknown := set(only) - {source.stem for source in sources}:
        raise SystemExit(f"no such workload: {', '.join(sorted(unknown))}")
    return [source for source in sources if not only or source.stem in only]


def command_for(program: Path, case: str) -> list[str]:
    """A case is a size, or the name of a squeeze of the large size."""
    return ["env", *SQUEEZES[case], str(program), "large"] if case in SQUEEZES else [str(program), case]


@dataclass
class Outcome:
    """One run of warpsim. `problem` is empty if it succeeded."""

    problem: str
    stdout: str
    launches: list[Json]
    seconds: float
    peak_mib: float = 0

    def seconds_in_launches(self) -> float:
        return float(sum(launch["host"]["seconds"] for launch in self.launches))


def simulate(command: str, arguments: Sequence[str], through: Sequence[str] = ()) -> Outcome:
    """`through` is a command that runs warpsim."""
    with tempfile.TemporaryDirectory() as folder:
        report, out, err = (Path(folder, name) for name in ("report.json", "out", "err"))
        with out.open("w") as stdout, err.open("w") as stderr:
            start = time.perf_counter()
            words = [*through, str(WARPSIM), command, "--json", str(report), *arguments]
            child = subprocess.run(words, stdout=stdout, stderr=stderr)
            seconds = time.perf_counter() - start
        document = json.loads(report.read_text()) if report.exists() else {}
        message = document.get("error", {}).get("message") or err.read_text(errors="replace")
        problem = f"exit {child.returncode}: {''.join(message.splitlines()[:1])}" if child.returncode else ""
        launches = document.get("launches", [])
        return Outcome(problem, out.read_text(errors="replace"), launches, seconds)


def digests(stdout: str) -> list[str]:
    """The lines that benchmarks/workload.h prints about each result."""
    return [line for line in stdout.splitlines() if line.startswith(("exact ", "close "))]


def same_digest(expected: str, actual: str) -> bool:
    want, got = expected.split(), actual.split()
    if want[0] == "exact" or want[:4] != got[:4] or len(want) != len(got):
        return want == got
    allowed = float(want[3]) * float(want[4])
    return all(abs(float(w) - float(g)) <= allowed for w, g in zip(want[4:], got[4:], strict=True))


def wrong_digests(expected: list[str], actual: list[str]) -> list[str]:
    """Names the expected results that are missing or different."""
    by_name = {line.split()[1]: line for line in actual if len(line.split()) > 1}
    return [line.split()[1] for line in expected if not same_digest(line, by_name.get(line.split()[1], "missing"))]


def write_recording(path: Path, recording: Json) -> None:
    """With a line for each case and each launch."""
    text = json.dumps(recording, separators=(",", ":"))
    for start in ('{"kernel":', *(json.dumps(case) + ":" for case in recording["cases"])):
        text = text.replace(start, "\n" + start)
    path.write_text(text + "\n")
