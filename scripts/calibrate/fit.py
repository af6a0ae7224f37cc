"""Turns a GPU's readings into a configuration: each key gets the value at which the simulator reads the same."""

import subprocess
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from readings import Readings
from suite import Simulator, measure

TOLERANCE = 0.005
MAX_TRIES = 6

# What the device says of itself: key -> (reading, divisor).
PUBLISHED = {
    "sm.count": ("device.sms", 1),
    "sm.clock": ("device.sm_kilohertz", 1000),
    "l2.size": ("device.l2_bytes", 1),
    "dram.clock": ("device.dram_kilohertz", 1000),
}


@dataclass(frozen=True)
class Rule:
    """The figure that decides a key: a reading, or its excess over another."""

    key: str
    reading: str
    less: str = ""

    def names(self) -> list[str]:
        return [self.reading, self.less] if self.less else [self.reading]

    def figure(self, readings: Readings) -> float:
        return readings[self.reading] - (readings[self.less] if self.less else 0)


# In order: a rule's figure depends on its own key and on those above it.
RULES = [
    Rule("xu.interval", "pipe.mufu_ex2.interval"),
    Rule("xu.latency", "pipe.mufu_ex2.latency"),
    Rule("fp64.interval", "pipe.dadd.interval"),
    Rule("tensor.rate", "pipe.hmma_16816_f32.interval"),
    Rule("tensor.fp64_rate", "pipe.dmma_884.interval"),
    Rule("sm.barrier_interval", "control.barrier.warps_32", less="control.barrier.warps_16"),
    Rule("sm.barrier_latency", "control.barrier.warps_4"),
    Rule("branch.taken", "control.loop.warps_1"),
    Rule("branch.divergent", "control.half_enter.warps_1", less="control.enter.warps_1"),
    Rule("special.latency", "control.s2r.warps_1"),
    Rule("lsu.shuffle_latency", "pipe.shfl.latency"),
    Rule("shared.latency", "shared.load_4.dense.latency"),
    Rule("constant.latency", "constant.words_1.latency"),
    Rule("constant.interval", "constant.words_8.interval"),
    Rule("fetch.second_latency", "constant.walk_16k", less="constant.walk_1k"),
    Rule("l1.line_interval", "l1.load_4.stride_132.interval"),
    Rule("l1.latency", "l1.load_4.stride_4.latency"),
    Rule("texture.rate", "texture.fetch.stride_1.interval"),
    Rule("texture.latency", "texture.fetch.stride_1.latency"),
    Rule("l2.hit_latency", "cold.map.pages.own_again.mean"),
    Rule("l2.far_latency", "cold.map.pages.other_sms_line.mean", less="cold.map.pages.own_again.mean"),
    Rule("dram.latency", "cold.map.pages.dram.mean"),
    Rule("lsu.fence_latency", "control.fence.device"),
    Rule("crossbar.flit_interval", "l2.store.random_words.one_sm"),
    Rule("crossbar.receive_bandwidth", "l2.load.dense_16.one_sm"),
    Rule("l2.flit_interval", "l2.store.word_every_32.all_sms"),
    Rule("l2.slice_bandwidth", "l2.load.dense_16.all_sms"),
    Rule("l2.repeat_atomic_interval", "l2.reduce.random_in_4.all_sms"),
    Rule("dram.efficiency", "dram.read.64m.cycles", less="dram.read.16m.cycles"),
    Rule(
        "launch.block_interval",
        "launch.rate.threads_32.blocks_per_sm_64.cycles",
        less="launch.rate.threads_32.blocks_per_sm_8.cycles",
    ),
    Rule("launch.block_latency", "launch.rate.shared_200k.cycles", less="launch.shared_200k.cycles"),
    Rule("launch.start", "host.empty_wave.queued"),
    Rule("launch.profiled", "launch.one_wave.threads_256.cycles"),
    Rule("host.call", "host.empty.from_host"),
]


def solve(simulate: Callable[[float], float], target: float, start: float, whole: bool) -> tuple[float, float]:
    """Seeks by secants the value for which `simulate` gives `target`. Returns the best one tried, and its figure."""
    figures = {start: simulate(start)}
    value = start * 1.25 + whole

    def miss(tried: float) -> float:
        return abs(figures[tried] - target)

    while len(figures) < MAX_TRIES and min(map(miss, figures)) > TOLERANCE * abs(target):
        value = round(value) if whole else float(f"{value:.4g}")
        if value in figures:
            break
        figures[value] = simulate(value)
        best, second = sorted(figures, key=miss)[:2]
        if not (rise := figures[best] - figures[second]):
            break
        value = max(best + (target - figures[best]) * (best - second) / rise, best / 2, whole)
    best = min(figures, key=miss)
    return best, figures[best]


def with_setting(simulator: Simulator, key: str, value: float) -> Simulator:
    return replace(simulator, options=[*simulator.options, "--set", f"{key}={value}"])


def current_value(simulator: Simulator, key: str) -> float:
    section, name = key.split(".")
    text = subprocess.check_output([simulator.warpsim, "config", *simulator.options], text=True)
    value: float = tomllib.loads(text)[section][name]
    return value


def solve_rule(simulator: Simulator, rule: Rule, target: float) -> tuple[float, float]:
    def simulate(value: float) -> float:
        return rule.figure(measure(with_setting(simulator, rule.key, value), rule.names()))

    start = current_value(simulator, rule.key)
    return solve(simulate, target, start, whole=isinstance(start, int))


def fit(simulator: Simulator, readings: Readings, prefixes: Sequence[str]) -> Iterator[str]:
    """Yields a line of TOML for each key that starts with one of the prefixes (any, if none) and has its readings."""
    wanted = tuple(prefixes) or ""
    for key, (reading, divisor) in PUBLISHED.items():
        if key.startswith(wanted) and reading in readings:
            published = round(readings[reading] / divisor)
            simulator = with_setting(simulator, key, published)
            yield f"{key} = {published}  # published: {reading}"
    for rule in RULES:
        if rule.key.startswith(wanted) and all(name in readings for name in rule.names()):
            target = rule.figure(readings)
            value, reached = solve_rule(simulator, rule, target)
            simulator = with_setting(simulator, rule.key, value)
            yield f"{rule.key} = {value}  # measured: {' - '.join(rule.names())} is {target:.5g}, simulated {reached:.5g}"
