"""The calibration scripts: the file of readings, the solver, and a fit that recovers a latency of the H100."""

import os
import shutil
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

import fit
import readings
import suite

WARPSIM = Path(os.environ["WARPSIM"])
H100 = suite.HERE / "readings" / "h100.txt"


class CalibrateTest(unittest.TestCase):
    def file(self, text: str, name: str = "readings.txt") -> Path:
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), name)
        path.write_bytes(text.encode())
        return path

    def test_readings_survive_a_file_saved_on_windows(self) -> None:
        values = {"pipe.ffma.latency": 4.125, "pipe.ffma.interval": 1.0, "dram.read.1m.dram_read_bytes": 1052160.0}
        text = "\ufeff" + readings.to_text(values, "a GPU").replace("\n", "\r\n")
        self.assertEqual(readings.load(self.file(text)), values)

    def test_a_bad_line_is_named(self) -> None:
        for line in ("pipe.ffma latency=4", "pipe.ffma: latency=four", "pipe.ffma: latency=nan", "a: b=1e999"):
            with self.subTest(line), self.assertRaisesRegex(ValueError, r"readings\.txt:2: expected"):
                readings.load(self.file(f"# a GPU\n{line}\n"))

    def test_missing_readings_are_not_passed_over(self) -> None:
        with self.assertRaisesRegex(ValueError, "has no readings"):
            readings.load(self.file("# a GPU\n"))
        self.assertEqual(
            list(fit.fit(suite.Simulator(WARPSIM), {"device.sms": 4}, ["sm.count", "xu.latency"])),
            [
                "sm.count = 4  # published: device.sms",
                "# xu.latency was not fitted: there is no reading pipe.mufu_ex2.latency",
            ],
        )

    def test_comparison_puts_the_worst_first(self) -> None:
        table = readings.comparison({"a.x": 100, "a.y": 100, "a.z": 1}, {"a.x": 105, "a.y": 50}).splitlines()
        self.assertEqual(
            [line.split() for line in table[1:3]], [["a.y", "100", "50", "-50.0%"], ["a.x", "100", "105", "+5.0%"]]
        )

    def test_launches_get_their_metrics_and_the_first_round_is_dropped(self) -> None:
        output = "".join(f"launch a\nreading a.gap {gap}\ntrace a 1 2\n" for gap in (900, 10, 30, 20))
        launches = [{"cycles": cycles} for cycles in (5400.0, 4500.0, 4300.0, 4400.0)]
        self.assertEqual(suite.parse(output, launches, rounds=4), {"a.cycles": 4400, "a.gap": 20})
        with self.assertRaisesRegex(RuntimeError, "4 launches were announced, and 3 measured"):
            suite.parse(output, launches[1:], rounds=4)

    def test_solver(self) -> None:
        self.assertEqual(fit.solve(fit.Rule("k", "r"), lambda latency: latency + 15, 47, start=20), (32, 47))
        rate, _ = fit.solve(fit.Rule("k", "r", whole=False), lambda rate: 512 / rate, 8, start=100)
        self.assertAlmostEqual(rate, 64, delta=0.5)
        share, _ = fit.solve(fit.Rule("k", "r", whole=False, most=1), lambda share: 100 / share, 50, start=0.9)
        self.assertEqual(share, 1)

    def test_every_rule_has_its_key_and_its_readings(self) -> None:
        config = tomllib.loads(subprocess.check_output([WARPSIM, "config"], text=True))
        keys = {f"{section}.{name}" for section, table in config.items() if isinstance(table, dict) for name in table}
        self.assertEqual({*fit.PUBLISHED, *(rule.key for rule in fit.RULES)} - keys, set())
        self.assertEqual({name for rule in fit.RULES for name in rule.names()} - set(readings.load(H100)), set())

    def test_fit_recovers_the_latency_of_a_special_function(self) -> None:
        if not shutil.which("nvcc") or not shutil.which("nvdisasm"):
            print(f"[  SKIPPED ] {self.id()} (needs nvcc and nvdisasm)")
            self.skipTest("needs nvcc and nvdisasm")
        wrong = self.file("xu.latency = 40\n", "wrong.toml")
        command: list[str | Path] = [suite.HERE / "calibrate.py", "fit", "xu.latency", "--gpu", wrong]
        fitted = self.file(subprocess.check_output([*command, "--warpsim", WARPSIM], text=True), "fitted.toml")
        config = tomllib.loads(subprocess.check_output([WARPSIM, "config", "--gpu", fitted], text=True))
        self.assertEqual(config["xu"]["latency"], round(readings.load(H100)["pipe.mufu_ex2.latency"]))


if __name__ == "__main__":
    unittest.main()
