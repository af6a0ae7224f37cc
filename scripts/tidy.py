"""Runs clang-tidy on the given source files, several to a translation unit.

Most of clang-tidy's time goes on compiling the system headers, so files of neighbouring folders are included
into one unit, which compiles them once. A file whose private names clash with another's waits for the next.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Highway would compile each vectorised file once for every instruction set. Warnings are for the build to give.
EXTRA_FLAGS = ("-DHWY_COMPILE_ONLY_STATIC", "-w", "-ferror-limit=0")
# A unit has files of one of these, the first that holds them.
AREAS = ("sim/opencl/api", "sim/cuda", "isa/ops", "isa", "tests", "")
UNIT_BYTES = 350_000
FINDING = ",-warnings-as-errors]"

Flags = tuple[str, ...]


def flags_of(files: set[Path]) -> dict[Path, list[str]]:
    """Those of the build's that change what the code means."""
    flags = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags[Path(entry["file"]).resolve()] = [
            word for word in words if word.startswith(("-D", "-I", "-is", "-std", "-m"))
        ]
    if missing := files - flags.keys():
        sys.exit(f"not in the build, which needs --tests: {', '.join(map(str, sorted(missing)))}")
    return flags


def size_of(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def groups_of(files: set[Path]) -> list[tuple[Flags, list[Path]]]:
    """The files in groups, each with all its members' flags, the most code first."""
    flags = flags_of(files)
    areas: dict[str, list[list[Path]]] = {area: [[]] for area in AREAS}
    for file in sorted(files):
        groups = areas[next(area for area in AREAS if file.is_relative_to(ROOT / area))]
        if size_of(groups[-1]) > UNIT_BYTES:
            groups.append([])
        groups[-1].append(file)
    sized = sorted((group for groups in areas.values() for group in groups if group), key=size_of, reverse=True)
    return [((*dict.fromkeys(word for file in group for word in flags[file]), *EXTRA_FLAGS), group) for group in sized]


def run_on_unit(files: list[Path], before: list[str], after: list[str]) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        unit.flush()
        return subprocess.run([*before, unit.name, *after], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def files_with_errors(output: str) -> set[str]:
    """Where the code does not compile. A finding is not such an error."""
    return {line.split(":")[0] for line in output.splitlines() if ": error: " in line and FINDING not in line}


def without_clashes(files: list[Path], failing: set[str]) -> list[Path]:
    """Fewer files: the first, and the others that have no error."""
    passing = [files[0], *(file for file in files[1:] if str(file) not in failing)]
    return passing if passing != files else files[: len(files) // 2]


def check_some(flags: Flags, files: list[Path]) -> tuple[list[Path], bool]:
    """Checks the first file, and others that compile with it. Returns them all, and whether they passed."""
    if len(files) > 1:
        # Most clashes are between declarations, and these alone are quick to compile.
        declarations = run_on_unit(files, ["clang++-22", "-fsyntax-only", "-Xclang", "-skip-function-bodies"], [*flags])
        if failing := files_with_errors(declarations.stdout):
            files = without_clashes(files, failing)
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
    if files[0].parent == ROOT / "sim/opencl/api":  # Khronos's header declares its functions.
        command.append("--checks=-readability-inconsistent-declaration-parameter-name")
    while True:
        result = run_on_unit(files, command, ["--", *flags])
        failing = files_with_errors(result.stdout)
        if not failing or len(files) == 1:
            if result.returncode != 0:
                print(result.stdout, end="", flush=True)
            return files, result.returncode == 0
        # The checks run in spite of an error in another file.
        others_are_clean = FINDING not in result.stdout and failing <= set(map(str, files[1:]))
        files = without_clashes(files, failing)
        if others_are_clean:
            return files, True


def check(flags: Flags, files: list[Path]) -> bool:
    all_passed = True
    while files:
        checked, passed = check_some(flags, files)
        all_passed &= passed
        files = [file for file in files if file not in checked]
    return all_passed


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(
            pool.map(lambda group: check(*group), groups_of({Path(name).resolve() for name in sys.argv[1:]}))
        )
    sys.exit(0 if all(results) else 1)
