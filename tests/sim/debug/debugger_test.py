"""Drives `warpsim debug` as a user would: by pipe, by script and from a terminal."""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

WARPSIM = os.environ["WARPSIM"]
KERNELS = "tests/sim/debug/kernels.isa"
PATHS = f"{KERNELS} --kernel paths --grid 2 --block 40 --arg i32x40=-1 --arg 5"
SPACES = f"{KERNELS} --kernel spaces --grid 1 --block 64 --arg u32x1=0"
ENDLESS = f"{KERNELS} --kernel endless --grid 1 --block 32"
PROMPT = "(warpsim) "
PATIENCE = 120  # Seconds, after which a test has hung.


class DebuggerTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary), "TERM": "dumb"}

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [], "every run, even an abandoned one, is tidied up")

    def need(self, *tools: str) -> None:
        for tool in tools:
            if not shutil.which(tool):
                print(f"[  SKIPPED ] {self.id()} (it needs {tool})")
                self.skipTest(f"no {tool}")

    def pipe(self, line: str, commands: list[str], *words: str, status: int = 0) -> list[str]:
        """What was printed before the first prompt, and then after each."""
        done = subprocess.run(
            [WARPSIM, "debug", "--quiet", *words, *line.split()],
            input="".join(f"{command}\n" for command in commands),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=self.environment,
            timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, status, done.stdout[-2000:])
        first, *rest = done.stdout.split(PROMPT)
        return [first, *(answer.partition("\n")[2] for answer in rest)]

    def talk(self, line: str, dialogue: list[tuple[str, str]], status: int = 0) -> list[str]:
        """Each command's answer must have the phrases, which ... separates. Runs of spaces count as one."""
        answers = self.pipe(line, [command for command, _ in dialogue], status=status)[1:]
        for (command, phrases), answer in zip(dialogue, answers, strict=True):
            pattern = "^.*" + ".*".join(re.escape(" ".join(phrase.split())) for phrase in phrases.split("..."))
            self.assertRegex(" ".join(answer.split()), pattern, f"after `{command}` on {line}")
        return answers


def cycle_of(answer: str) -> int:
    return int(re.findall(r"in cycle (\d+)", answer)[-1])


class Kernels(DebuggerTest):
    def test_steps_follow_both_paths_and_retrace_them(self) -> None:
        for mode in ("", "--functional"):
            self.talk(
                f"{PATHS} {mode}",
                [
                    ("si 4", "kernels.isa:12 ... (in lanes 0-7)"),
                    ("info lanes", "0x000000ff lanes 0-7 active ... lanes 8-31 wait their turn ... kernels.isa:9"),
                    ("p $r0 * 2 + n", "lanes 0-7 5 7 9 ... lanes 8-15 (21) (23)"),
                    ("p $p0", "1 1 lanes 8-15 (0)"),
                    ("s", "kernels.isa:14"),
                    ("", "thread (8, 0, 0) ... kernels.isa:9"),
                    ("i la", "lanes 8-31 active ... lanes 0-7 wait to reconverge, for lanes 8-31"),
                    ("display/x $r1", "(0x00000064)"),
                    ("s 3", "kernels.isa:15 ... 0x00000064 ... 0x00000010"),
                    ("rsi 5", "kernels.isa:12 ... = 0x00000000 in every lane"),
                    ("rs 100", "did nothing before this ... kernels.isa:5"),
                    ("undisplay", ""),
                    ("s 100", "The warp has exited"),
                    ("finish", "Launch 0 of paths has ended"),
                    ("x/10 out", "100 101 102 103 104 105 106 107 ... 16 18"),
                    ("c", "The run has ended, with status 0"),
                    ("p out[39]", "Back at the run's last launch ... = 78"),
                    ("rsi", "block (1, 0, 0) ... exit"),
                ],
            )

    def test_breakpoints(self) -> None:
        for mode in ("", "--functional"):
            self.talk(
                f"{PATHS} {mode}",
                [
                    ("b paths", "Breakpoint 1: kernel paths"),
                    ("r", "Breakpoint 1 ... block (0, 0, 0), warp 0"),
                    ("b kernels.isa:16 block 1 thread 35", "Breakpoint 2"),
                    ("c", "Breakpoint 2 ... block (1, 0, 0), warp 1, thread (35, 0, 0)"),
                    ("cuda thread 33", "warp 1, thread (33, 0, 0)"),
                    ("tbreak 11 if blockIdx.x == 0 && $r0 > 5", "Line 11 has no code ... kernels.isa:12"),
                    ("rc", "Breakpoint 3 ... block (0, 0, 0), warp 0, thread (6, 0, 0)"),
                    ("disable 1", ""),
                    ("info breakpoints", "(disabled) ... Breakpoint 2"),
                    ("rc", "back at the start"),
                    ("d", ""),
                    ("b op st.global warp 1", "every st.global"),
                    ("c 2", "block (1, 0, 0), warp 1 ... => 0x0090"),
                    ("b *0x40 block 0", "paths+0x0040"),
                    ("condition 5 thread == 9 && block == 0", "if thread == 9"),
                    ("d 4", ""),
                    ("run", "Breakpoint 5 ... block (0, 0, 0), warp 0, thread (9, 0, 0)"),
                ],
            )

    def test_every_space_can_be_read_and_watched(self) -> None:
        self.talk(
            SPACES,
            [
                ("thread 3", ""),
                ("watch/f local[1]", "of thread (3, 0, 0)"),
                ("watch shared[0]@64 thread 40", ""),
                ("c", "Watchpoint 1 ... kernels.isa:24 ... Old value = 0 New value = 3"),
                ("c", "element 40 written by thread (40, 0, 0) ... New value = 40"),
                ("p $r4.f32", "32 33 34"),
                ("x/2f local", "local+0: 0 40"),
                ("p *(shared int*)($r5 + 0x400)", "32 33 34"),
                ("x/3 $constant", "7 8 9"),
                ("p table", "(i32x3): [0] 7 8 9"),
                ("x/2d &shared[255]", "shared+1020: 0 The memory ends there"),
                ("watch *out", ""),
                ("c", "Watchpoint 3 ... New value = not settled"),
                ("d", ""),
                ("finish", ""),
                ("p *out", "= 64"),
            ],
        )

    def test_a_warp_sees_its_store_before_other_sms_do(self) -> None:
        self.talk(PATHS, [("watch out[9]", ""), ("c", "Old value = -1 New value = 18"), ("x out + 8", "16")])

    def test_cycle_steps_agree_with_the_reports_stalls(self) -> None:
        """Each cycle of each warp has the reason that the report charges it to."""
        report = self.folder / "report.json"
        line = f"{KERNELS} --kernel spaces --grid 1 --block 256 --arg u32x1=0 --json {report}"
        answers = self.pipe(line, ["info warps", "cycle"] * 150 + ["rcy 100", "info warps", "delete", "c"])
        tables, stops = answers[1:300:2], answers[2:301:2]
        self.assertEqual([cycle_of(stop) - cycle_of(answers[0]) for stop in stops], list(range(1, 151)))
        self.assertEqual(answers[302], tables[50], "going back gives the same cycle again")
        stalls = json.loads(report.read_text())["launches"][0]["stalls"]
        self.assertEqual("".join(tables).count(" barrier: "), stalls["barrier"])
        self.assertGreater(stalls["barrier"], 0)
        for table, stop in zip(tables, stops, strict=True):
            able = {int(warp) for warp in re.findall(r"\) +(\d+) .* (?:ready|selected)", table)}
            self.assertLessEqual({int(warp) for warp in re.findall(r"warp (\d+) issued", stop)}, able)

    def test_next_passes_over_calls(self) -> None:
        self.talk(
            f"{KERNELS} --kernel calls --grid 1 --block 1",
            [
                ("n 2", "kernels.isa:37"),
                ("p $r0", "= 2"),
                ("rn", "kernels.isa:36"),
                ("s 2", "kernels.isa:41"),
                ("rn", "kernels.isa:40"),
                ("rn", "kernels.isa:36"),
                ("until 41", "Arrived ... kernels.isa:41"),
                ("bt", "#1 called from kernels.isa:36"),
                ("finish", "kernels.isa:37"),
                ("finish", "has ended"),
            ],
        )

    def test_faults_stop_with_the_state_intact(self) -> None:
        for mode in ("", "--functional"):
            fault = "kernels.isa:16: out of bounds ... thread (36, 0, 0) ... => 0x0090"
            dialogue = [("r", fault), ("p $r1", "64 66"), ("rs 2", "kernels.isa:15"), ("c", fault), ("c", "status 1")]
            self.talk(f"{PATHS.replace('x40', 'x36')} {mode}", dialogue, status=1)
        stuck = [("r", "deadlock"), ("info warps", "barrier: ... barrier:"), ("rsi", "=> 0x0020")]
        self.talk(f"{KERNELS} --kernel stuck --grid 1 --block 64", stuck, status=1)
        self.talk(f"{ENDLESS} --max-cycles 9000", [("c", "--max-cycles"), ("rsi", "kernels.isa:5")], status=1)

    def test_expressions_are_cs(self) -> None:
        values = {
            "1 + 2 * 3 << 1": "14",
            "-7 / 2": "-3",
            "-7 % 2": "-1",
            "-8 >> 1": "-4",
            "~0 & 0xff ^ 1 | 256": "510",
            "!5 || 2 < 3 && 3 >= 3": "1",
            "0 && 1 / 0": "0",
            "1.5e1 / 2": "7.5",
            "(unsigned char)-1": "255",
            "0u - 1": "4294967295",
            "-1 == 0xffffffff": "1",
            "1ll << 40": "1099511627776",
            "0 ? 1 / 0 : 0.5f": "0.5",
            "(int)2.9": "2",
            "010 + 0b11 + 0X10": "27",
            "1E1 / 4 + .5 + 1.f + +1.5F": "5.5",
            "0 ? $r0 : 5": "5 in every lane",
            "&out[3] - out": "3",
            "gridDim.x * blockDim.x + arg1": "85",
            "/f 0x3f800000": "1",
            "/xh 258": "0x0102",
            "/c 65": "'A'",
            "/f16 0x3c00": "1",
        }
        answers = self.pipe(PATHS, [f"print {text}" for text in values])[1:]
        self.assertEqual([answer.split(" = ")[-1].strip() for answer in answers], list(values.values()))

    def test_bad_commands_say_why_and_lose_nothing(self) -> None:
        dialogue = [
            ("b 16", ""),
            ("contnue", "did you mean 'continue'?"),
            ("re", "could be reverse-continue, reverse-step"),
            ("si many", "stepi:"),
            ("b 99", "no GPU code at line 99"),
            ("b *0x91", "no instruction at paths+0x0091"),
            ("b op load", "no operation is called 'load'"),
            ("b 9 if threadidx.x == 1", "did you mean 'threadIdx.x'?"),
            ("d 7", "no breakpoint 7"),
            ("p (1", "expected )"),
            ("p 1 / 0", "division by zero"),
            ("p $r9", "does not use r9"),
            ("p $r0 = 1", "nothing can be changed"),
            ("p " + "(" * 1000, "at most"),
            ("p 09", "base 8"),
            ("list nowhere:3", "cannot be read"),
            ("list", "s2r"),
            ("p out[40]", "no memory at"),
            ("x/q out", "the formats are"),
            ("watch $r0", "only memory"),
            ("thread 40", "39"),
            ("launch 1", "not running now"),
            ("c", "Breakpoint 1"),
        ]
        self.talk(PATHS, dialogue, status=2)
        self.talk(f"{PATHS} --functional", [("cycle", "no cycles"), ("info warps", "ready")], status=2)

    def test_a_capture(self) -> None:
        self.talk("traces/samples/6-recurse.capture", [("b op ret", ""), ("c", ""), ("bt", "#1 called from 0x")])

    def test_a_shader_has_its_own_names(self) -> None:
        self.need("glslangValidator")
        arguments = "--grid 4 --arg f32x1000=iota --arg f32x1000=0.5 --arg f32x1000=0 --arg u32=1000"
        dialogue = [
            ("watch c[300]", ""),
            ("c", "vector_add.comp:13 ... New value = 300.5"),
            ("p a[i] + gl_WorkGroupID.x", "(f32): lanes 0-7 289 290"),
        ]
        self.talk(f"examples/shaders/vector_add.comp {arguments}", dialogue)

    def test_scripts(self) -> None:
        script = self.folder / "my script"
        script.write_bytes("\ufeff# Café\r\n\tbreak 16\r\n\r\nrun\r\n".encode())
        answers = self.pipe(PATHS, ["unread"], "--batch", "-x", str(script), "-ex", "p n")
        self.assertEqual([answer.split()[0] for answer in answers[1:]], ["Breakpoint", "Breakpoint", "n"])
        self.assertIn("= 5", self.pipe(PATHS, ["\ufeffprint\tn\r"])[1])
        script.write_text("stepi\nprint nothing\nstepi\n")
        self.assertIn("my script:2: print:", self.pipe(PATHS, [], "--batch", "-x", str(script), status=2)[-1])
        self.pipe(PATHS, [], "-x", str(script), "--json", str(script), status=2)
        script.write_text(f"source {script}\n")
        self.assertIn("deep at most", self.pipe(PATHS, [], "-x", str(script), status=2)[-1])

    def test_the_manuals_command(self) -> None:
        (command,) = re.findall(r"```sh\n(.*?)```", Path("docs/debugger.md").read_text(), re.DOTALL)
        shown = subprocess.check_output(["bash", "-ec", command.replace("warpsim", '"$WARPSIM"')], text=True)
        self.assertRegex(shown, r"\* \(3, 0, 0\) +0 +32 +reduction.cu:8 ")

    def test_a_debugged_run_has_the_same_report(self) -> None:
        reports = [self.folder / name for name in ("debugged.json", "plain.json")]
        commands = ["watch sums[5]", "c", "x/64 sums", "rs", "cycle 9", "d", "c"]
        self.pipe(f"examples/reduction.toml --json {reports[0]}", commands)
        subprocess.run([WARPSIM, "run", "examples/reduction.toml", "--json", reports[1]], capture_output=True)
        debugged, plain = ([{**each, "host": 0} for each in json.loads(r.read_text())["launches"]] for r in reports)
        self.assertEqual(debugged, plain)

    def test_a_terminal_has_editing_and_ctrl_c(self) -> None:
        child, terminal = pty.fork()
        if child == 0:
            os.execve(WARPSIM, [WARPSIM, "debug", *ENDLESS.split()], self.environment)
        self.addCleanup(os.close, terminal)

        def type_and_await(keys: str, phrase: str) -> None:
            # No person types within the instant between the prompt and the wait for a key.
            while Path(f"/proc/{child}/stat").read_text().split()[2] != "S":
                time.sleep(0.001)
            os.write(terminal, keys.encode())
            seen = ""
            while not re.search(phrase, seen, re.DOTALL):
                self.assertTrue(select.select([terminal], [], [], PATIENCE)[0], seen)
                seen += os.read(terminal, 4096).decode()

        type_and_await("", r"\(warpsim\) $")
        type_and_await("rint 6*7\x01p\r", r"= 42.*\(warpsim\) $")  # Ctrl-A goes to the start of the line,
        type_and_await("\x10+1\r", r"= 43.*\(warpsim\) $")  # and Ctrl-P to the line before.
        type_and_await("disas\t\r", r"bra.*\(warpsim\) $")
        type_and_await("half a line", "line")
        type_and_await("\x03", r"\(warpsim\) $")
        type_and_await("continue\r", r"\n")
        type_and_await("\x03", r"Interrupted.*\(warpsim\) $")
        type_and_await("rsi\r", r"kernels.isa:5.*\(warpsim\) $")
        type_and_await("\x04", r"\n")
        self.assertEqual(os.waitpid(child, 0)[1], 0)


# What program.cu's source says, by C's rules. Whatever could be stale or wrong is refused.
SOURCE_NAMES = [
    ("b main", "no GPU code"),
    ("list halve", "8 __device__ ... 9 return"),
    ("tbreak halve", "halve at program.cu:"),
    ("c", "Breakpoint 1"),
    ("bt", "#1 called from program.cu:20"),
    ("finish", "Launch 1 of shift, block ... program.cu:2"),
    ("b 45 if y == 2 && x == 3", ""),
    ("c", "thread (19, 0, 0)"),
    ("info locals", "x = 3 y = 2 before = 3 edge = 0 ... loaded = ? lane = ? bumped = ? optional = ? after = ?"),
    ("p before", "lanes 0-7 0 0 1 2 3 4 0 1"),  # 4294967295 % 5 is 0.
    ("p edge", "lanes 0-7 3 3 0"),
    ("p row - values", "lanes 0-7 0 ... lanes 8-15 8"),
    ("p grid[y][x ^ 1]", "(f32) ... lanes 8-15 11 10 13"),
    ("p grid[3]", "(f32x9): [0] 30 31"),
    ("p lane", "it changes"),
    ("p loaded", "it comes from memory"),
    ("p optional", "it depends on OPTIONAL"),
    ("p OPTIONAL", "only a default"),
    ("p HUNDRED", "= 100"),
    ("p TOO_LONG + TOO_LONG", "too long"),
]


class Cuda(DebuggerTest):
    def setUp(self) -> None:
        super().setUp()
        self.need("nvcc", "nvdisasm")

    def test_the_manuals_walk_through_finds_the_missing_barrier(self) -> None:
        """The page's own dialogue, apart from what depends on the compiler: cycles, instructions and lanes."""
        section = Path("docs/debugger.md").read_text().split("## Finding a missing barrier")[1].split("\n## ")[0]
        start, *parts = re.findall(r"```text\n(.*?)```", section, re.DOTALL)
        shown = re.sub(r"(?<=[Cc]ycle )\d+|0x0\w+ .*|\d+ +(?=totals.cu:6 )|long_scoreboard.*", "...", "".join(parts))
        dialogue = [(turn.partition("\n")[0], turn.partition("\n")[2]) for turn in shown.split(PROMPT)[1:]]
        for route in ("machine", "ptx"):
            answers = self.talk(f"{start.removeprefix('$ warpsim debug')} --code {route}", dialogue)
            written, read = (
                next(each for each in answers if f"{verb} by thread" in each) for verb in ("written", "read")
            )
            self.assertLess(cycle_of(read), cycle_of(written))

    def test_a_macro_has_its_default_unless_it_is_given(self) -> None:
        line = "tests/sim/debug/program.cu --kernel names --grid 1 --block 32 --arg f32x32=0 --arg 3 --code ptx"
        for option, value in (("", 1), ("-D OPTIONAL=7", 7)):
            self.talk(f"{line} {option}", [("p optional", f"= {value}")])

    def test_check_stops_at_the_race(self) -> None:
        unset = "totals.cu:8: unset value ... warp 0"
        dialogue = [("c", unset), ("c", "data race ... totals.cu:7 ... warp 1"), ("rc", unset)]
        self.talk("examples/lessons/debugging/totals.toml --check", dialogue, status=1)

    def test_a_whole_program(self) -> None:
        program, given = self.folder / "program", self.folder / "input"
        flags = ["-arch=sm_90", "-lineinfo", "-cudart", "shared"]
        subprocess.run(["nvcc", *flags, "tests/sim/debug/program.cu", "-o", program], check=True)
        given.write_text("5 0")
        dialogue = [
            ("info args", "values (f32*) ... start (i32) = 5"),
            ("b 22 thread 1", "program.cu:22"),
            ("c", "filled Breakpoint 1 ... Launch 1 of shift"),
            ("p scale", "(f32) = 0.5"),
            ("p tile[0]@3", "2.5 3 3.5"),
            ("watch values[2]", ""),
            ("rc", "program.cu:13 ... New value = 7 Launch 0 of fill"),
            ("d", ""),
            ("tbreak 20", ""),
            ("c", "filled Breakpoint 3"),
            ("rc", "back at the start. Launch 0"),
            ("c", "filled cudaSuccess The run has ended, with status 7"),
        ]
        for options in ("--code machine", "--code ptx --functional"):
            answers = self.talk(f"{options} --input {given} -- {program}", dialogue, status=7)
            self.assertNotIn("filled", answers[6], "a replay's output is hidden")
            self.assertNotIn("Warning", "".join(answers))
        self.talk(f"--input {given} -- {program}", SOURCE_NAMES, status=2)
        self.talk(f"--input {given} -- {program} pid", [("s 9", ""), ("c", ""), ("rsi", "did not repeat")], status=7)
        self.assertIn("before any kernel", self.pipe(f"-- {program}", [], status=3)[0])
        given.write_text("5 4")
        self.talk(f"--input {given} -- {program}", [("r", "program.cu:22: out of bounds ... (60, 0, 0)")], status=1)


if __name__ == "__main__":
    unittest.main()
