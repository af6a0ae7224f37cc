"""Runs clang-tidy on the given source files, several to a translation unit.

Nearly all of clang-tidy's time goes on walking the system headers, so files of one folder that are compiled alike
are included into one unit, which walks them once. A file whose private names clash with another's waits for the next.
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
EXTRA_FLAGS = ("-DHWY_COMPILE_ONLY_STATIC", "-w")

Flags = tuple[str, ...]


def groups_of(files: set[Path]) -> list[tuple[Flags, list[Path]]]:
    """The files by folder and compiler flags, the most code first."""
    groups: dict[tuple[Path, Flags], list[Path]] = {}
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        file = Path(entry["file"]).resolve()
        if file in files:
            files.remove(file)
            words = [word for word in shlex.split(entry["command"]) if not word.startswith("-f")]  # Some are GCC's own.
            groups.setdefault((file.parent, (*words[1 : words.index("-o")], *EXTRA_FLAGS)), []).append(file)
    if files:
        sys.exit(f"not in the build, which needs --tests: {', '.join(map(str, sorted(files)))}")
    sized = sorted(groups.items(), key=lambda group: -sum(file.stat().st_size for file in group[1]))
    return [(flags, members) for (_, flags), members in sized]


def run_on_unit(files: list[Path], before: list[str], after: list[str]) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        unit.flush()
        return subprocess.run([*before, unit.name, *after], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def compatible(flags: Flags, files: list[Path]) -> list[Path]:
    """The first file, and those of the others that compile with it."""
    while len(files) > 1:
        output = run_on_unit(files, ["clang++-19", "-fsyntax-only", "-ferror-limit=0", *flags], []).stdout
        if not output:
            break
        failing = {line.split(":")[0] for line in output.splitlines() if ": error: " in line}
        passing = [files[0], *(file for file in files[1:] if str(file) not in failing)]
        files = passing if passing != files else files[: len(files) // 2]
    return files


def check(flags: Flags, files: list[Path]) -> bool:
    passed = True
    while files:
        unit = compatible(flags, files)
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        if unit[0].parent == ROOT / "sim/opencl/api":  # Khronos's header declares its functions.
            command.append("--checks=-readability-inconsistent-declaration-parameter-name")
        result = run_on_unit(unit, command, ["--", *flags])
        if result.returncode != 0:
            print(result.stdout, end="", flush=True)
            passed = False
        files = [file for file in files if file not in unit]
    return passed


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(
            pool.map(lambda group: check(*group), groups_of({Path(name).resolve() for name in sys.argv[1:]}))
        )
    sys.exit(0 if all(results) else 1)
