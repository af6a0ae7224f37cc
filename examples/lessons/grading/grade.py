#!/usr/bin/env python3
"""Grades a folder of kernels against a launch file's own source, and writes a row of CSV for each."""

import argparse
import contextlib
import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

ENDLESS_FAULTS = {"limit", "deadlock", "stuck"}
LONGEST_DETAIL = 300

stopping = threading.Event()  # Ctrl-C reaches only the main thread, and none of the runs.


class BadInput(Exception):
    """The lecturer's mistake, as opposed to a student's."""


@dataclass
class Grade:
    student: str
    verdict: str
    cycles: int | None = None
    times_solution: float | None = None
    detail: str = ""


@dataclass
class Run:
    report: dict[str, Any] | None  # None if it was stopped for taking too long.
    messages: str


class Assignment:
    """A launch file, with what its own source computes and how long that takes."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.launch_file: Path = options.launch_file.resolve()
        self.source = str(tomllib.loads(self.launch_file.read_text(encoding="utf-8-sig")).get("source", ""))
        self.solution = self.launch_file.parent / self.source
        if "/" in self.source or not self.solution.is_file():
            raise BadInput(f"{options.launch_file}: its source must be the solution, in the same folder")
        self.results = [f"{name}={scratch / f'{number}.npy'}" for number, name in enumerate(options.compare)]
        run = self.simulate(self.solution, [f"--save={result}" for result in self.results])
        if run.report is None or run.report["status"] != "ok":
            raise BadInput(f"the solution itself fails:\n{run.messages or 'it passed --seconds'}")
        if "cycles" not in run.report["total"]:
            raise BadInput("grading needs cycles, so it cannot be --functional")
        self.cycles: int = run.report["total"]["cycles"]

    def simulate(self, kernel: Path, flags: list[str]) -> Run:
        """Runs the launch file in a folder of its own, with `kernel` in place of its source."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            folder = Path(name)
            for entry in self.launch_file.parent.iterdir():
                if entry != self.solution:
                    (folder / entry.name).symlink_to(entry)
            shutil.copyfile(kernel, folder / self.source)
            report = folder / ".report.json"
            command = [self.options.warpsim, "run", str(folder / self.launch_file.name), "--quiet", "--threads=1"]
            messages = run_for(self.options.seconds, [*command, f"--json={report}", *flags, *self.options.run], folder)
            if messages is None:
                return Run(None, "")
            messages = messages.replace(str(folder / self.source), kernel.name).replace(f"{folder}/", "")
            return Run(json.loads(report.read_bytes()) if report.exists() else {"status": "no report"}, messages)

    def grade(self, submission: Path) -> Grade:
        student = submission.name if submission.is_dir() else submission.stem
        files = sorted(submission.rglob("*")) if submission.is_dir() else [submission]
        kernels = [file for file in visible(files) if file.suffix.lower() == self.solution.suffix.lower()]
        if len(kernels) != 1:
            return Grade(student, "unreadable", detail=f"{len(kernels)} {self.solution.suffix} files, and not one")
        flags = [f"--expect={result}" for result in self.results]
        flags += [f"--rtol={self.options.rtol}", f"--max-cycles={round(self.options.endless * self.cycles)}"]
        try:
            return self.judge(student, self.simulate(kernels[0], flags))
        except OSError as error:
            return Grade(student, "unreadable", detail=str(error))

    def judge(self, student: str, run: Run) -> Grade:
        if run.report is None:
            return Grade(student, "endless", detail=f"stopped after {self.options.seconds:g} seconds")
        status = run.report["status"]
        if status == "ok":
            cycles = run.report["total"]["cycles"]
            ratio = cycles / self.cycles
            return Grade(student, "slow" if ratio > self.options.slow else "right", cycles, round(ratio, 2))
        verdicts = {"check_failed": "wrong", "fault": "crashed", "bad_input": "uncompilable"}
        endless = run.report.get("error", {}).get("kind") in ENDLESS_FAULTS
        return Grade(student, "endless" if endless else verdicts.get(status, "ungraded"), detail=gist(run.messages))


def run_for(seconds: float, command: list[str], folder: Path) -> str | None:
    """Returns what the command wrote to stderr, or None if it had to be stopped, with the compiler under it."""
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(folder)},
        start_new_session=True,
    ) as process:
        deadline = time.monotonic() + seconds
        try:
            while not stopping.is_set() and time.monotonic() < deadline:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return process.communicate(timeout=0.2)[1].decode(errors="replace")
            return None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def visible(paths: list[Path]) -> list[Path]:
    return [path for path in paths if not path.name.startswith(".")]


def gist(messages: str) -> str:
    """The compiler's first error, or else warpsim's own message, on one line."""
    errors = [line for line in messages.splitlines() if "error: " in line and not line.startswith("warpsim: ")]
    text = errors[0] if errors else messages.rpartition("warpsim: ")[2]
    if text.startswith("--expect"):
        text = text.partition(".npy: ")[2]
    return " ".join(text.split())[:LONGEST_DETAIL]


def as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    if not isinstance(cell, str):
        return cell
    printable = "".join(letter if letter.isprintable() else " " for letter in cell)
    return f"'{printable}" if printable.lstrip().startswith(("=", "+", "-", "@")) else printable


def write_csv(grades: list[Grade], draft: Path) -> None:
    # The byte-order mark tells Excel that names with accents are UTF-8.
    with draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(field.name for field in fields(Grade))
        writer.writerows([as_text(cell) for cell in astuple(grade)] for grade in grades)


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ValueError(text)
    return float(text)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Words after -- go to `warpsim run`, as in -- --check")
    add = parser.add_argument
    add("launch_file", type=Path, help="the assignment; its source is the solution")
    add("submissions", type=Path, help="a folder with a file, or a folder, for each student")
    add("--compare", action="append", required=True, metavar="BUFFER", help="must come out as the solution's does")
    add("--csv", type=Path, required=True, metavar="FILE", help="where the grades go")
    add("--rtol", type=float, default=0, help="the share by which a result may be off (default: 0)")
    add("--slow", type=positive, default=1.5, help="times the solution's cycles that are slow (default: 1.5)")
    add("--endless", type=positive, default=100, help="times its cycles at which a launch is stopped (default: 100)")
    add("--seconds", type=positive, default=300, help="the most for compiling and simulating one (default: 300)")
    add("--warpsim", default="warpsim", help="the program (default: from PATH)")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    return parser.parse_args(words[:end], argparse.Namespace(run=words[end + 1 :]))


def main() -> None:
    options = read_options()
    output: Path = options.csv.resolve()
    submissions = [path for path in visible(sorted(options.submissions.iterdir())) if path.resolve() != output]
    if not submissions:
        raise BadInput(f"{options.submissions}: there is nothing in it")
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise BadInput(f"--csv {options.csv}: it must name a .csv file")
    # The draft's folder is made first, which shows that the CSV can be written.
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as beside, tempfile.TemporaryDirectory() as scratch:
        assignment = Assignment(options, Path(scratch))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            try:
                grades = list(pool.map(assignment.grade, submissions))
            finally:
                stopping.set()
        write_csv(grades, Path(beside, "draft"))
        Path(beside, "draft").replace(output)
    counts = Counter(grade.verdict for grade in grades).most_common()
    print(f"The solution takes {assignment.cycles:,} cycles.", ", ".join(f"{n} {verdict}" for verdict, n in counts))


if __name__ == "__main__":
    try:
        main()
    except (BadInput, OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        print(f"grade.py: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
