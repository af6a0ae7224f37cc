"""Runs each lesson's page as a student would, and checks what it claims. Then the grader."""

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

LESSONS = Path("examples/lessons")
PATH = f"{Path(os.environ['WARPSIM']).parent}:{os.environ['PATH']}"
TABLE_TOLERANCE = 0.15  # The pages round their figures, and the model is refined.


def figure(launch: dict[str, Any], name: str) -> Any:
    return {**launch, **launch["occupancy"], **launch["counters"]}[name]


def longest_stall(launch: dict[str, Any]) -> str:
    stalls: dict[str, int] = launch["stalls"]
    return max(stalls, key=lambda reason: stalls[reason])


class PageTest(unittest.TestCase):
    """Works in a copy of the lessons."""

    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(LESSONS, self.root / LESSONS, ignore=shutil.ignore_patterns("*.json", "*.html", "*.csv"))

    def need_nvcc(self) -> None:
        if not (shutil.which("nvcc") and shutil.which("nvdisasm")):
            print(f"[  SKIPPED ] {self.id()} (it needs nvcc)")
            self.skipTest("no nvcc")

    def shell(self, commands: str, folder: Path, status: int = 0) -> str:
        done = subprocess.run(
            ["bash", "-ec", commands], cwd=folder, env={**os.environ, "PATH": PATH}, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, f"{commands}\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    @staticmethod
    def commands(text: str) -> str:
        return "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))


class Lessons(PageTest):
    def lesson(self, name: str, gain: float) -> None:
        """Runs the page. The fast kernel must be `gain` times faster, and the exercise must need its solution."""
        if name != "01-threads":
            self.need_nvcc()
        folder = self.root / LESSONS / name
        self.page, exercise = (folder / "README.md").read_text().split("## Exercise")
        self.output = self.shell(self.commands(self.page), self.root)
        self.slow, self.fast = (
            json.loads((folder / f"{run}.json").read_text())["launches"][-1] for run in ("slow", "fast")
        )
        self.assertGreaterEqual(self.slow["cycles"], gain * self.fast["cycles"])
        for field, *cells in re.findall(r"^\|.*\| `(\w+)` \| ([\d,]+) \| ([\d,]+) \|$", self.page, re.MULTILINE):
            for cell, launch in zip(cells, (self.slow, self.fast), strict=True):
                self.assert_near(figure(launch, field), int(cell.replace(",", "")), field)

        self.assertRegex(self.shell(self.commands(exercise), folder, status=1), "--require|--expect|too slow")
        self.shell("patch < solution.patch\n" + self.commands(exercise), folder)

    def assert_near(self, measured: float, shown: int, what: str) -> None:
        self.assertAlmostEqual(measured, shown, delta=TABLE_TOLERANCE * shown, msg=f"the page's {what}")

    def both(self, name: str) -> tuple[Any, Any]:
        return figure(self.slow, name), figure(self.fast, name)

    def assert_advice(self, kind: str) -> None:
        """The report names the lesson's own fault in the slow kernel, and not in the fast one."""
        self.assertEqual(self.slow["advice"][0]["kind"], kind)
        self.assertNotIn(kind, [advice["kind"] for advice in self.fast.get("advice", [])])

    def test_threads(self) -> None:
        self.lesson("01-threads", gain=2)
        self.assertEqual(self.slow["thread_instructions"], self.fast["thread_instructions"])
        self.assertEqual(self.slow["warp_instructions"], 32 // 8 * self.fast["warp_instructions"])

    def test_divergence(self) -> None:
        self.lesson("02-divergence", gain=1.25)
        self.assertEqual(self.both("divergent_branches"), (1024 * 256 // 32, 0))
        self.assertAlmostEqual(self.slow["thread_instructions"] / self.slow["warp_instructions"], 16, delta=1.5)
        self.assert_advice("divergence")

    def test_coalescing(self) -> None:
        self.lesson("03-coalescing", gain=3)
        warps = 1024 * 1024 // 32
        self.assertEqual(self.both("global_load_sectors"), (32 * warps, 4 * warps))
        self.assertEqual(self.both("coalescing_efficiency_pct"), (12.5, 100))
        self.assert_advice("uncoalesced_access")

    def test_banks(self) -> None:
        self.lesson("04-banks", gain=1.3)
        self.assertEqual(self.both("shared_bank_conflicts"), (31 * 1024 * 1024 // 32, 0))
        self.assertIn(longest_stall(self.slow), ("mio_throttle", "short_scoreboard"))
        self.assertEqual(longest_stall(self.fast), "long_scoreboard")
        self.assert_advice("bank_conflicts")

    def test_occupancy(self) -> None:
        self.lesson("05-occupancy", gain=2)
        self.assertEqual(self.both("warps_per_sm"), (228 // (48 + 1) * 2, 64))
        self.assertEqual(self.slow["warp_instructions"], self.fast["warp_instructions"])
        self.assertEqual({longest_stall(self.slow), longest_stall(self.fast)}, {"long_scoreboard"})
        self.assert_advice("low_occupancy")

    def test_registers(self) -> None:
        self.lesson("06-registers", gain=3)
        self.assertEqual(self.both("stack_bytes"), (4 * 4, 0))
        self.assertGreater(self.fast["warp_instructions"], 1.5 * self.slow["warp_instructions"])
        self.assert_advice("local_memory")

    def test_constant_and_texture(self) -> None:
        self.lesson("07-constant-and-texture", gain=1.5)
        warps = 2048 * 256 // 32
        self.assertGreaterEqual(figure(self.slow, "constant_requests"), 32 * warps)
        self.assertEqual(self.both("texture_requests"), (0, warps))
        self.assertIn("Limited by the constant caches", self.output)
        self.assert_advice("scattered_constants")

    def test_reduction(self) -> None:
        self.lesson("08-reduction", gain=10)
        self.assertAlmostEqual(self.slow["cycles"] / 65536, 3, delta=0.6)
        self.assertGreater(self.fast["stalls"]["barrier"], 0)
        unsafe = "sed -i /__syncthreads/d lesson.cu; warpsim run lesson.cu --functional --check -- fast"
        self.assertIn("race", self.shell(unsafe, self.root / LESSONS / "08-reduction", status=1))

    def test_streams(self) -> None:
        self.lesson("09-streams", gain=0.8)
        slow, fast = map(int, re.findall(r"with the copies: (\d+) us", self.output))
        self.assertAlmostEqual(fast / slow, 5 / 8, delta=0.05)
        shown = re.findall(r"prints them \| (\d+) \| (\d+) \|", self.page)[0]
        for measured, cell in zip((slow, fast), shown, strict=True):
            self.assert_near(measured, int(cell), "microseconds")

    def test_matrix_multiply(self) -> None:
        self.lesson("10-matrix-multiply", gain=1.2)
        loads = 2 * 512 * 512 * 128 // 32
        self.assertEqual(self.both("global_load_requests"), (loads, loads // 16))
        self.assertEqual((longest_stall(self.slow), longest_stall(self.fast)), ("lg_throttle", "mio_throttle"))


class Grader(PageTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_nvcc()
        self.folder = self.root / LESSONS / "grading"
        self.grade = self.commands((self.folder / "README.md").read_text())

    def grades(self) -> dict[str, dict[str, str]]:
        with (self.folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def test_each_verdict_and_students_text_stays_text(self) -> None:
        submissions = self.folder / "submissions"
        (submissions / '=1+1, "Zoë" $(false).CU').write_bytes(b'\xef\xbb\xbf#error =HYPERLINK("x"),\ty\r\n')
        (submissions / "essay.pdf").write_text("")
        (submissions / "in a folder").mkdir()
        shutil.copy(submissions / "right.cu", submissions / "in a folder" / "mine.cu")
        self.shell(self.grade, self.root)

        grades = self.grades()
        self.assertEqual(
            {student: row["verdict"] for student, row in grades.items()},
            {
                **{verdict: verdict for verdict in ("right", "slow", "wrong", "crashed", "endless", "uncompilable")},
                """'=1+1, "Zoë" $(false)""": "uncompilable",
                "essay": "unreadable",
                "in a folder": "right",
            },
        )
        self.assertIn("crashed.cu:5", grades["crashed"]["detail"])
        self.assertIn('"total" is undefined', grades["uncompilable"]["detail"])
        self.assertGreater(float(grades["slow"]["times_solution"]), 1.5)

    def test_the_lecturers_own_mistakes_write_no_grades(self) -> None:
        for mistake, message in [("--compare sums", "--compare typo"), ("grades.csv", "assignment/solution.cu")]:
            self.assertIn(message.split()[-1], self.shell(self.grade.replace(mistake, message), self.root, status=2))
        self.assertFalse((self.folder / "grades.csv").exists())


if __name__ == "__main__":
    unittest.main()
