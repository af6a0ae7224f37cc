"""Opens pages in Chromium, uses them as a reader would, and checks what they show against the JSON and the code."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

# mypy: disable-error-code="import-not-found"
try:
    from selenium import webdriver
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = None

WARPSIM = os.environ["WARPSIM"]
TOUR = Path(__file__).with_name("tour.isa")
TOUR_LAUNCH = ["--gpu", "tiny", "--grid", "6", "--block", "64", "--arg", "f32x256=1"]
WARPS = 6 * 2
CODE = [line.split("//")[0].strip() for line in TOUR.read_text().splitlines() if line.startswith("    ")]
LOAD, SHARED_STORE, BRANCH, MANY_LANES, FEW_LANES = 2, 4, 8, 9, 11
BROWSER_FLAGS = [
    "--headless",
    "--window-size=1400,900",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def start_browser() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium refuses to start its sandbox as root.
    for flag in BROWSER_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options=options, service=webdriver.chrome.service.Service(shutil.which("chromedriver")))


class PageTest(unittest.TestCase):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.folder / "a page.html"

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *words: str | Path, status: int = 0) -> Any:
        """Runs a kernel, opens its page, and returns its JSON."""
        report = self.folder / "report.json"
        command = [WARPSIM, "run", *words, "--threads", "1", "--html", self.page, "--json", report]
        run = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stderr)
        self.browser.get(self.page.as_uri())
        return json.loads(report.read_text())

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return list(self.browser.execute_script(script, selector))

    def text(self, selector: str) -> str:
        [only] = self.texts(selector)
        return only

    def settle(self) -> None:
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def press(self, *keys: str) -> None:
        self.find("body").send_keys(*keys)
        self.settle()

    def view(self, name: str) -> None:
        self.find(f"#tab-{name}").send_keys(Keys.ENTER)
        self.settle()

    def every_view(self) -> dict[str, str]:
        """Each view's text, reached by its digit."""
        shown = {}
        for number, title in enumerate(self.texts("nav a"), 1):
            self.press(str(number % 10))
            self.assertEqual(self.text("nav [aria-current]"), title)
            shown[title] = self.text("main")
            self.assertNotRegex(self.find("main").get_attribute("innerHTML"), r"\b(undefined|NaN|null|Infinity)\b")
        return shown

    def cycle(self) -> int:
        return int(self.find("#cycle").get_attribute("value"))

    def go_to_instruction(self, pc: int) -> None:
        self.press(Keys.ARROW_LEFT * len(CODE))
        for _ in CODE:
            if self.text("#step .related .place") == str(pc):
                return
            self.press(Keys.ARROW_RIGHT)
        self.fail(f"the warp never reached instruction {pc}")

    def test_figures_are_those_of_the_json(self) -> None:
        [launch] = self.open(TOUR, *TOUR_LAUNCH)["launches"]
        counters, occupancy = launch["counters"], launch["occupancy"]
        top_stall = max(launch["stalls"], key=launch["stalls"].get)
        expected = {
            "summary": {
                "limit": launch["limit"]["title"],
                "cycles": f"{launch['cycles']:,}",
                "warp_instructions": f"{launch['warp_instructions']:,}",
                "occupancy": f"{occupancy['achieved_pct']:.1f}%",
                f"stall-{top_stall}": f"{100 * launch['stalls'][top_stall] / launch['warp_cycles']:.1f}%",
            },
            "memory": {
                "l1_hit_pct": f"{counters['l1_hit_pct']:.1f}%",
                "l2_hit_pct": f"{counters['l2_hit_pct']:.1f}%",
                "dram_read_bytes": f"{counters['dram_read_bytes'] / 1024:.3g} KiB",
                "l2_write_bytes": f"{WARPS * 16 * 32 / 1024:.3g} KiB",
                "coalescing": "25.0%",
                "load_sectors": "16",
                "passes": "4",
            },
            "blocks": {"blocks": "6"},
            "occupancy": {"limiter": f"{occupancy['theoretical_pct']:.1f}% possible, limited by blocks"},
            "roofline": {"rate": f"{WARPS * (24 * 2 + 8) / launch['nanoseconds'] * 1000:.3g} MFLOP/s"},
        }
        for view, figures in expected.items():
            self.view(view)
            self.assertEqual({name: self.text(f"#{name}") for name in figures}, figures)
        self.view("summary")
        self.assertEqual(self.texts(".advice h2"), [finding["title"] for finding in launch["advice"]])

    def test_every_view_fits_a_phone_in_both_themes(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH)
        light = self.find("body").value_of_css_property("background-color")
        self.press("t")
        self.assertNotEqual(self.find("body").value_of_css_property("background-color"), light)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        for number, title in enumerate(self.texts("nav a"), 1):
            self.press(str(number))
            self.assertLessEqual(self.browser.execute_script("return document.body.scrollWidth"), 390, title)

    def test_source_lines_have_their_figures_and_their_instructions(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH)
        self.view("source")
        for pc, figures in {  # Any conflicts and sectors, and then runs and lanes.
            LOAD: ["16", str(WARPS), "32"],
            SHARED_STORE: [str(3 * WARPS), "", str(WARPS), "32"],
            MANY_LANES: [str(WARPS), "24"],
            FEW_LANES: [str(WARPS), "8"],
        }.items():
            self.find(f"#isa-{pc}").click()
            self.assertIn(CODE[pc], self.text("#source .related .text"))
            self.assertEqual(self.texts(f"#isa-{pc} .number")[:-2], figures)
            self.assertEqual(self.texts("#source .related .number")[:-2], figures)
        self.find("#isa").send_keys(Keys.HOME, Keys.ARROW_DOWN)
        self.assertIn(CODE[1], self.text("#source .related .text"))

    def test_stepping_shows_lanes_paths_sectors_and_banks(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH)
        self.view("timeline")
        self.go_to_instruction(LOAD)
        self.assertEqual(len(self.texts("#step .sector")), 16)
        self.assertIn("16 sectors in 4 cache lines, and uses 128 of their 512 bytes", self.text(".access"))
        self.press("m")
        self.assertEqual(self.text("#instruction"), CODE[SHARED_STORE])
        self.assertIn("32 words in 8 banks. One bank holds 4 of them", self.text(".access"))

        self.press("d")
        self.assertEqual(self.text("#step .related .place"), str(BRANCH))
        self.assertEqual(len(self.texts("#mask .guarded")), 24)
        few, many = [str(lane) for lane in range(8)], [str(lane) for lane in range(8, 32)]
        for pc, running, waiting in ((FEW_LANES, few, many), (MANY_LANES, many, few)):
            self.go_to_instruction(pc)
            self.assertEqual((self.texts("#mask .on"), self.texts(".path .on")), (running, waiting))

    def test_the_cycles_of_a_lone_warp_add_up_to_its_stalls(self) -> None:
        [launch] = self.open(TOUR, "--gpu", "tiny", "--grid", "1", "--block", "32", "--arg", "f32x256=1")["launches"]
        self.view("timeline")
        self.find("#cycle").send_keys(Keys.CONTROL, "a", Keys.NULL, "0", Keys.ENTER)
        step_to_the_end = """
            const counts = {};
            for (let before = null; document.getElementById("cycle").value !== before; ) {
              before = document.getElementById("cycle").value;
              const reason = document.getElementById("reason").textContent;
              counts[reason] = (counts[reason] ?? 0) + 1;
              document.getElementById("next-cycle").click();
            }
            return counts;"""
        stalls = {reason: cycles for reason, cycles in launch["stalls"].items() if cycles != 0}
        self.assertEqual(self.browser.execute_script(step_to_the_end), stalls)

    def test_it_plays_zooms_and_moves_between_warps(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH)
        self.view("timeline")
        start, warp = self.cycle(), self.text("#step h2")
        self.press(Keys.SHIFT, Keys.ARROW_RIGHT)
        self.assertEqual(self.cycle(), start + 1)
        picture = "return document.getElementById('warps').toDataURL()"
        whole = self.browser.execute_script(picture)
        self.press("c")
        self.assertNotEqual(self.browser.execute_script(picture), whole)
        self.press(" ")
        WebDriverWait(self.browser, 60, 0.1).until(lambda _: self.cycle() > start + 1)
        self.press(" ", Keys.ARROW_DOWN)
        self.assertEqual(self.text("#play"), "Play")
        self.assertNotEqual(self.text("#step h2"), warp)

    def test_a_click_chooses_a_cycle_and_the_cursor_goes_there(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH)
        self.view("timeline")
        webdriver.ActionChains(self.browser).click(self.find("#warps")).perform()
        plot, mark = self.find("#warps").rect, self.find(".mark").rect
        self.assertAlmostEqual(mark["x"], plot["x"] + plot["width"] / 2, delta=mark["width"] + 1)

    def test_terms_explain_themselves(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH)
        term = self.browser.find_element("xpath", "//*[@class='term' and text()='long_scoreboard']")
        webdriver.ActionChains(self.browser).move_to_element(term).perform()
        self.assertEqual(self.find("#tip").text, "waiting for global, local or texture memory")
        self.find(".tiles .term").send_keys("")
        self.assertIn("The launch's length", self.find("#tip").text)

    def test_names_and_source_stay_text(self) -> None:
        markup = "</script><!--<img src=x onerror=alert(1)>&amp;"
        source = self.folder / "<b>é{0}.isa"
        source.write_bytes(f'.kernel "{markup}"()\r\n    exit // {markup} '.encode() + b"\xff\r\n")
        self.open(source, "--gpu", "tiny", "--grid", "1", "--block", "1")
        self.assertEqual((self.text("h1"), self.browser.title), (markup, f"{markup} · warpsim"))
        shown = self.every_view()["Source"]
        self.assertIn(f"exit // {markup}", shown)
        self.assertIn(source.name, shown)

        report = self.folder / "report.json"
        subprocess.run([WARPSIM, "diff", report, report, "--html", self.page], check=True, capture_output=True)
        self.browser.get(self.page.as_uri())
        self.assertEqual(self.texts("h2"), ["Exactly as fast", markup])

    def test_a_functional_run_has_source_but_no_timeline(self) -> None:
        self.open(TOUR, *TOUR_LAUNCH, "--functional")
        shown = self.every_view()
        self.assertIn(CODE[LOAD], shown["Source"])
        self.assertIn("without --functional", shown["Timeline"])

    def test_a_launch_that_time_left_out_says_so(self) -> None:
        self.open("examples/reduction.toml", "--time", "1")
        self.view("summary")
        self.press("[")
        shown = self.every_view()
        for view in ("Summary", "Source", "Timeline"):
            self.assertIn("among those of --time", shown[view])

    def test_a_failed_run_leads_with_its_failure(self) -> None:
        short_buffer = [*TOUR_LAUNCH[:-1], "f32x8=1"]
        unfinished = [*TOUR_LAUNCH, "--max-instructions", "20"]
        for words, status in ((short_buffer, 1), (unfinished, 1), (TOUR_LAUNCH[:-2], 2)):
            with self.subTest(words):
                report = self.open(TOUR, *words, status=status)
                self.assertEqual(self.text("#error"), report["error"]["message"])
                self.every_view()

    def test_a_race_shows_both_its_lines(self) -> None:
        source = self.folder / "race.isa"
        store, load = "st.shared.b32 [rz + 0x400], r0", "ld.shared.b32 r1, [rz + 0x400]"
        source.write_text(f".kernel race()\n.shared 4\ns2r r0, tid_x\nsetp.eq.u32 p0, r0, 0\n@p0 {store}\n{load}\nexit")
        [race] = self.open(source, "--gpu", "tiny", "--grid", "1", "--block", "64", "--check", status=1)["findings"]
        self.assertCountEqual(self.texts(".finding .quote"), [f"race.isa:5  @p0 {store}", f"race.isa:6  {load}"])
        self.assertIn(race["fix"], self.text(".finding"))
        self.assertNotIn(race["fix"], self.text("#error"))

    def test_a_long_program_is_summed_and_bounded(self) -> None:
        launch = '[[launch]]\nkernel = "tour"\ngrid = {}\nblock = 32\nargs = ["data"]\n'
        plan = self.folder / "plan.toml"
        launches = launch.format(1) * 999 + launch.format(200)
        plan.write_text(f'source = "{TOUR}"\n[buffers]\ndata = "f32x256=1"\n{launches}')
        report = self.open(plan, "--gpu", "tiny")
        self.assertIn(f"{report['total']['cycles']:,}", self.texts("#kernels td"))
        self.assertEqual(self.texts("#launches td:first-child")[-2:], ["248", "999"])
        self.view("summary")
        self.assertEqual(self.text("#cycles"), f"{report['launches'][999]['cycles']:,}")
        self.press("[")
        self.assertEqual(self.text("#cycles"), f"{report['launches'][248]['cycles']:,}")
        self.assertIn("--record-launch 248", self.every_view()["Source"])
        self.assertLess(self.page.stat().st_size, 2_000_000)

    def test_ten_million_instructions_take_under_ten_megabytes(self) -> None:
        source = self.folder / "loop.isa"
        source.write_text(
            """.kernel loop()
               .shared 8192
                   s2r r0, tid_x
                   mov.b32 r1, 0
               again:
                   mad.u32 r0, r0, 1664525, 1013904223
                   and.b32 r2, r0, 0x1ffc
                   ld.shared.b32 r3, [r2 + 0x400]
                   add.u32 r1, r1, 1
                   setp.lt.u32 p0, r1, 1700
                   @p0 bra again
                   exit"""
        )
        [launch] = self.open(source, "--gpu", "tiny", "--grid", "125", "--block", "256")["launches"]
        self.assertGreater(launch["warp_instructions"], 10_000_000)
        self.assertLess(self.page.stat().st_size, 10_000_000)
        self.assertIn("reached its bound", self.every_view()["Timeline"])


if __name__ == "__main__":
    if webdriver is None or not shutil.which("chromium") or not shutil.which("chromedriver"):
        print("[  SKIPPED ] PageTest (it needs chromium, chromium-driver and python3-selenium)")
        sys.exit()
    unittest.main()
