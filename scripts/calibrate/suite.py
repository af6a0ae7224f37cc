"""Builds the probe programs and takes their readings, on a GPU or in the simulator."""

import csv
import json
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from readings import Readings

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROBES = HERE / "probes"
NVCC = ["nvcc", "-O3", "-std=c++17", "-arch=sm_90", "-cudart", "shared", "--extended-lambda"]
BAD_INPUT = 2  # warpsim's exit status

# The first part of a reading's name says which program takes it.
PROGRAMS = {
    "launch": "launch",
    "cold": "cold",
    "dram": "dram",
    "l2": "l2",
    "l1": "l1",
    "shared": "l1",
    "local": "l1",
    "constant": "l1",
    "texture": "l1",
    "pipe": "pipes",
    "control": "control",
    "host": "host",
    "device": "host",
    "beside": "beside",
    "start": "start",
    "side": "side",
    "mix": "mix",
    "merge": "merge",
    "clock": "clock",
    "carveout": "carveout",
    "bulk": "bulk",
}
# The programs whose launches are timed from outside, with cold caches, and what is kept of each launch.
PROFILED = {
    "launch": ["cycles", "sm_active"],
    "cold": ["cycles", "sm_active"],
    "start": ["cycles", "sm_active"],
    "merge": ["cycles", "l2_requests"],
    "clock": ["cycles", "nanoseconds", "l2_cycles"],
    "dram": ["cycles", "dram_read_bytes", "dram_write_bytes"],
}
NSIGHT_METRICS = {
    "cycles": "gpc__cycles_elapsed.max",
    "nanoseconds": "gpu__time_duration.sum",
    "l2_cycles": "lts__cycles_elapsed.max",
    "l2_requests": "lts__t_requests_srcunit_tex.sum",
    "sm_active": "sm__cycles_active.max",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
}


class Machine(Protocol):
    @property
    def rounds(self) -> int:
        """How often to take each reading. Of several, the first is dropped: a process's first launch is slower."""

    def run(self, command: list[str], metrics: list[str]) -> tuple[str, list[Readings]]:
        """Returns the command's output and, if metrics are asked for, those of each launch with cold caches."""


def output_of(command: list[str], rounds: int) -> str:
    return subprocess.check_output(command, text=True, env={**os.environ, "ROUNDS": str(rounds)})


@dataclass
class Gpu:
    rounds: int = 4

    def run(self, command: list[str], metrics: list[str]) -> tuple[str, list[Readings]]:
        if not metrics:
            return output_of(command, self.rounds), []
        with tempfile.NamedTemporaryFile("r") as log:
            nsight = ["ncu", "--clock-control", "none", "--cache-control", "all", "--csv", "--page", "raw"]
            nsight += ["--print-units", "base", "--log-file", log.name]
            nsight += ["--metrics", ",".join(NSIGHT_METRICS[metric] for metric in metrics)]
            output = output_of(nsight + command, self.rounds)
            rows = [row for row in csv.DictReader(line for line in log if line.startswith('"')) if row["ID"]]
        return output, [{name: float(row[NSIGHT_METRICS[name]].replace(",", "")) for name in metrics} for row in rows]


@dataclass
class Simulator:
    warpsim: Path
    options: Sequence[str] = ()
    rounds: int = 1

    def run(self, command: list[str], metrics: list[str]) -> tuple[str, list[Readings]]:
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            simulate = [str(self.warpsim), "exec", "--json", str(report), *self.options]
            simulate += ["--cold-caches"] if metrics else []
            done = subprocess.run([*simulate, "--", *command], capture_output=True, text=True)
            if done.returncode:
                failure = ValueError if done.returncode == BAD_INPUT else RuntimeError
                raise failure(f"{Path(command[0]).name} failed in the simulator:\n{done.stderr[-2000:].strip()}")
            launches = json.loads(report.read_text())["launches"] if metrics else []
        figures = [{"cycles": launch["cycles"], **launch["counters"]} for launch in launches]
        return done.stdout, [{name: each[name] for name in metrics if name in each} for each in figures]


def build(program: str) -> Path:
    source, binary = PROBES / f"{program}.cu", ROOT / "build" / "calibrate" / program
    newest = max(path.stat().st_mtime for path in [source, *PROBES.glob("*.cuh")])
    if not binary.exists() or binary.stat().st_mtime < newest:
        binary.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*NVCC, str(source), "-o", str(binary)], check=True)
    return binary


def parse(output: str, launches: list[Readings], rounds: int) -> Readings:
    """Pairs the launches that a program announced with their metrics, and takes the median over rounds."""
    lines = [line.split() for line in output.splitlines() if line.startswith(("reading ", "launch "))]
    if (announced := sum(words[0] == "launch" for words in lines)) != len(launches):
        raise RuntimeError(f"{announced} launches were announced, and {len(launches)} measured")
    samples: dict[str, list[float]] = defaultdict(list)
    measured = iter(launches)
    for kind, name, *value in lines:
        if kind == "reading":
            samples[name].append(float(value[0]))
        else:
            for metric, figure in next(measured).items():
                samples[f"{name}.{metric}"].append(figure)
    return {name: statistics.median(values[rounds > 1 :]) for name, values in samples.items()}


def measure(machine: Machine, prefixes: Sequence[str], log: Path | None = None) -> Readings:
    """Takes the readings whose names start with one of the prefixes, or all. `log` collects the raw output."""
    chosen: dict[str, list[str]] = defaultdict(list)
    for prefix in prefixes or PROGRAMS:
        if (area := prefix.split(".")[0]) not in PROGRAMS:
            raise ValueError(f"no reading starts with {prefix!r}; the areas are {', '.join(PROGRAMS)}")
        chosen[PROGRAMS[area]].append(prefix)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        binaries = list(pool.map(build, chosen))
    readings: Readings = {}
    for binary, (program, names) in zip(binaries, chosen.items(), strict=True):
        output, launches = machine.run([str(binary), *names], PROFILED.get(program, []))
        if log:
            with log.open("a") as file:
                file.write(output)
        readings |= parse(output, launches, machine.rounds)
    return readings
