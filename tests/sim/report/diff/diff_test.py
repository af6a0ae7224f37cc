"""`warpsim diff`, on reports that the first release wrote and on copies of them with known changes."""

import copy
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

WARPSIM = os.environ["WARPSIM"]
# Of examples/reduction.toml, whose one kernel is launched twice.
RELEASED = Path(__file__).with_name("format_1.json")
RELEASED_FUNCTIONAL = Path(__file__).with_name("format_1_functional.json")
REPORT = json.loads(RELEASED.read_text())


def launch(kernel: str, cycles: int, start: int = 0, **counters: int) -> Any:
    """A launch on a 1 GHz clock, with a fixed cost of 1,000 cycles."""
    fields = copy.deepcopy(REPORT["launches"][0])
    fields.update(kernel=kernel, start_cycle=start, cycles=cycles, nanoseconds=cycles, launch_cycles=1000)
    fields["counters"].update(counters)
    return fields


def rows_of(text: str) -> dict[str, list[str]]:
    """Each label's first row."""
    rows = [re.split(r" {2,}", line.strip()) for line in text.splitlines() if line.startswith("  ")]
    return {label: cells for label, *cells in reversed(rows)}


class DiffTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, text: str) -> Path:
        path = self.folder / f"report {len(list(self.folder.iterdir()))}.json"
        path.write_bytes(text.encode())
        return path

    def report(self, *launches: Any, **head: Any) -> Path:
        """One launch after another, unless they say when they start."""
        for index, fields in enumerate(launches):
            fields["start_cycle"] = fields["start_cycle"] or index * 1_000_000
        return self.file(json.dumps({**REPORT, **head, "launches": launches}))

    def warpsim(self, *words: str | Path, status: int = 0) -> str:
        run = subprocess.run([WARPSIM, *words], capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stdout if status == 0 else run.stderr

    def test_a_released_report_is_compared_with_a_new_one(self) -> None:
        new = self.folder / "new.json"
        self.warpsim("run", "examples/reduction.toml", "--set", "l2.size=25MiB", "--threads", "1", "--json", new)
        rows = rows_of(self.warpsim("diff", RELEASED, new, "--all"))
        cycles = [f"{report['total']['cycles']:,}" for report in (REPORT, json.loads(new.read_text()))]
        self.assertEqual(rows["cycles"][:2], cycles)
        self.assertEqual(rows["l2.size"], ["50 MiB", "25 MiB"])
        self.assertEqual(rows["global_load_sectors"], [f"{(65536 + 256) * 4 // 32:,}"] * 2)

    def test_the_reports_of_each_release_open_whole(self) -> None:
        later = RELEASED.with_name("version_0_2.json")
        self.assertIn("different versions of warpsim: 0.1.0 and 0.2.0", self.warpsim("diff", RELEASED, later))
        rows = rows_of(self.warpsim("diff", later, later, "--all"))
        self.assertEqual(rows["limited by"], ["launch"] * 2)
        self.assertEqual(rows["global_load_sectors"], [f"{(65536 + 256) * 4 // 32:,}"] * 2)

    def test_a_functional_report_is_compared_by_its_instructions(self) -> None:
        text = self.warpsim("diff", RELEASED_FUNCTIONAL, RELEASED)
        self.assertIn("The same number of instructions", text)
        self.assertIn("format_1_functional.json has no timing", text)
        self.assertEqual(rows_of(text)["cycles"], ["-", f"{REPORT['total']['cycles']:,}"])

    def test_the_verdict(self) -> None:
        slow, fast = self.report(launch("k", 5000)), self.report(launch("k", 2000))
        self.assertRegex(self.warpsim("diff", slow, fast), r"2\.50 times as fast\.\n.* launching, 4\.00 times as fast")
        self.assertIn("2.50 times as slow", self.warpsim("diff", fast, slow))
        slower_clock = self.report({**launch("k", 2000), "nanoseconds": 4000})
        self.assertIn("2.00 times as slow", self.warpsim("diff", fast, slower_clock))

    def test_launches_that_overlap_count_once(self) -> None:
        in_turn = self.report(launch("a", 4000), launch("b", 4000))
        together = self.report(launch("a", 4000), launch("b", 4000, start=1000))
        self.assertIn("1.60 times as fast.\nFrom 8,000 to 5,000 cycles", self.warpsim("diff", in_turn, together))

    def test_each_process_has_a_clock_of_its_own(self) -> None:
        once = self.report(launch("k", 4000, start=1))
        twice = self.report(*({**launch("k", 4000, start=1), "program": "./a", "process": n} for n in (0, 1)))
        self.assertIn("2.00 times as slow", self.warpsim("diff", once, twice))

    def test_a_launch_that_was_not_timed_is_left_out_of_rates_and_noted(self) -> None:
        timed = launch("k", 2000)
        untimed = {name: value for name, value in timed.items() if name != "cycles"}
        text = self.warpsim("diff", self.report(timed), self.report(timed, untimed))
        self.assertIn("has timing for only 1 of its 2 launches", text)
        self.assertEqual(rows_of(text)["IPC"], [f"{timed['warp_instructions'] / 2000:.2f}"] * 2)

    def test_rates_come_from_summed_counters(self) -> None:
        hits = launch("k", 2000, l1_hit_sectors=30, l1_miss_sectors=0)
        misses = launch("k", 2000, l1_hit_sectors=0, l1_miss_sectors=10)
        rows = rows_of(self.warpsim("diff", self.report(hits, misses), self.report(hits)))
        self.assertEqual(rows["l1_hit_pct"], ["75.0%", "100.0%", "+25.0 pt"])

    def test_kernels_are_paired_by_name_and_then_by_order(self) -> None:
        before = self.report(launch("_Z4samePf", 2000), launch("slow", 9000), launch("_Z5widenPf", 3000))
        after = self.report(launch("_Z5widenPd", 6000), launch("fast", 3000), launch("_Z4samePf", 2000))
        rows = rows_of(self.warpsim("diff", before, after))
        self.assertEqual(rows["same"], ["2,000", "2,000"])
        self.assertEqual(rows["widen"], ["3,000", "6,000", "+100.0%"])
        self.assertEqual(rows["slow -> fast"], ["9,000", "3,000", "-66.7%"])

        fused = rows_of(self.warpsim("diff", before, self.report(launch("fused", 4000))))
        self.assertEqual((fused["slow"], fused["fused"]), (["9,000", "-", "gone"], ["-", "4,000", "new"]))

    def test_two_kernels_or_launches_of_one_report(self) -> None:
        both = self.report(launch("_Z4slowPf", 6000), launch("_Z4fastPf", 2000))
        for words in (["--kernel", "slow", "--kernel", "fast"], ["--launch", "0", "--launch", "1"]):
            self.assertIn("3.00 times as fast", self.warpsim("diff", both, *words))

    def test_a_report_saved_again_on_windows_is_the_same(self) -> None:
        saved = self.file("\ufeff" + json.dumps(REPORT, indent="\t", sort_keys=True).replace("\n", "\r\n"))
        self.assertIn("Exactly as fast", self.warpsim("diff", RELEASED, saved))

    def test_bad_input_is_named(self) -> None:
        failed = self.report(status="bad_input", error={"message": "no such kernel"})
        mine = self.file(RELEASED.read_text())
        cases: list[tuple[list[str | Path], str]] = [
            ([RELEASED], "give two reports"),
            ([RELEASED, self.folder / "absent.json"], "absent.json: cannot read"),
            ([RELEASED, self.file(RELEASED.read_text()[:3000])], ".json: not a whole report: it is cut short"),
            ([RELEASED, self.file("{]}")], "byte 2 is not JSON"),
            ([RELEASED, self.report(launch("k", -5))], "`cycles` is not a count"),
            ([RELEASED, self.report({**launch("k", 2000), "nanoseconds": 0})], "took no time"),
            ([RELEASED, self.file("[1, 2]")], ".json: not a warpsim report"),
            ([RELEASED, self.file("[" * 100_000)], "nested too deeply"),
            ([RELEASED, self.file("<!DOCTYPE html>")], "is a page; give the report that --json wrote"),
            ([RELEASED, self.report({**launch("k", 2000), "grid": "wide"})], "not a whole report"),
            ([RELEASED, self.report(format=2)], "format 1"),
            ([RELEASED, failed], "has no launches; its run failed: no such kernel"),
            ([RELEASED, RELEASED, "--kernel", "sums"], "its kernels are block_sums"),
            ([RELEASED, RELEASED, "--launch", "2"], "has no launch 2"),
            ([RELEASED, mine, "--html", mine], "would overwrite it"),
        ]
        for words, message in cases:
            with self.subTest(message):
                self.assertIn(message, self.warpsim("diff", *words, status=2))


if __name__ == "__main__":
    unittest.main()
