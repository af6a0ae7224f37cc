"""Turns a GPU's readings into a configuration: each key gets the value at which the simulator reads the same."""

import math
import subprocess
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from readings import Readings, number
from suite import Simulator, measure

TOLERANCE = 0.005
WORST_FIT = 0.1  # a key that cannot come this close does not explain its reading, and is left as it was
MAX_TRIES = 6
MAX_FACTOR = 2  # by which one try may differ from the best so far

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
    whole: bool = True  # whether the key is an integer
    most: float = math.inf

    def names(self) -> list[str]:
        return [self.reading, self.less] if self.less else [self.reading]

    def figure(self, readings: Readings) -> float:
        return readings[self.reading] - (readings[self.less] if self.less else 0)


# In order: a rule's figure depends on its own key and on those above it.
RULES = [
    Rule("xu.interval", "pipe.mufu_ex2.interval"),
    Rule("xu.latency", "pipe.mufu_ex2.latency"),
    Rule("fp64.interval", "pipe.dadd.interval"),
    Rule("tensor.rate", "pipe.hmma_16816_f32.interval", whole=False),
    Rule("tensor.fp64_rate", "pipe.dmma_884.interval", whole=False),
    Rule("sm.barrier_interval", "control.barrier.warps_32", less="control.barrier.warps_16", whole=False),
    Rule("sm.barrier_latency", "control.barrier.warps_4"),
    Rule("branch.taken", "control.loop.warps_1"),
    Rule("branch.divergent", "control.two_ways.warps_1"),
    Rule("special.latency", "control.s2r.warps_1"),
    Rule("lsu.shuffle_latency", "pipe.shfl.latency"),
    Rule("shared.latency", "shared.load_4.dense.latency"),
    Rule("constant.latency", "constant.words_1.latency"),
    Rule("constant.interval", "constant.words_8.interval", whole=False),
    Rule("fetch.second_latency", "cold.arguments.stride_64.mean", less="cold.arguments.stride_0.mean"),
    Rule("l1.latency", "l1.load_4.stride_4.latency"),
    Rule("texture.rate", "texture.fetch.stride_1.interval", whole=False),
    Rule("texture.latency", "texture.fetch.stride_1.latency"),
    Rule("l2.hit_latency", "cold.map.pages.own_again.mean"),
    Rule("l2.far_latency", "cold.map.pages.other_sms_line.p90", less="cold.map.pages.own_again.mean"),
    Rule("dram.latency", "cold.map.pages.dram.mean"),
    Rule("lsu.fence_latency", "control.fence.device"),
    Rule("crossbar.flit_interval", "l2.store.dense_4.one_sm", whole=False),
    Rule("crossbar.receive_bandwidth", "l2.load.dense_16.one_sm", whole=False),
    Rule("l2.flit_interval", "l2.load.random_words.all_sms", whole=False),
    Rule("l2.link_rate", "dram.write.16m.cycles", less="dram.write.4m.cycles", whole=False),
    Rule("l2.slice_bandwidth", "l2.load.dense_16.all_sms", whole=False),
    Rule("l2.atomic_interval", "l2.atomic.random_in_4.all_sms", whole=False),
    Rule("dram.efficiency", "dram.read.64m.cycles", less="dram.read.16m.cycles", most=1, whole=False),
    Rule("dram.activate_interval", "dram.load.word_every_256.cycles", whole=False),
    Rule(
        "launch.block_interval",
        "launch.rate.threads_32.blocks_per_sm_64.cycles",
        less="launch.rate.threads_32.blocks_per_sm_8.cycles",
        whole=False,
    ),
    Rule("launch.block_latency", "launch.rate.shared_200k.cycles", less="launch.shared_200k.cycles"),
    Rule("launch.start", "host.empty_wave.queued"),
    Rule("launch.profiled", "start.all_sms.warps_4.cycles"),  # a short kernel with arguments and stores
    Rule("host.call", "host.empty.from_host"),
]


def solve(rule: Rule, simulate: Callable[[float], float], target: float, start: float) -> tuple[float, float]:
    """Seeks by secants the value for which `simulate` gives `target`. Returns the best one tried, and its figure."""
    figures = {start: simulate(start)}
    value = math.ceil(start * 1.1 + 0.5) if rule.whole else start * 0.9

    def miss(tried: float) -> float:
        return abs(figures[tried] - target)

    while len(figures) < MAX_TRIES and min(map(miss, figures)) > TOLERANCE * abs(target):
        value = max(round(value), 1) if rule.whole else float(f"{value:.4g}")
        if value in figures:
            break
        figures[value] = simulate(value)
        best, second = sorted(figures, key=miss)[:2]
        if not (rise := figures[best] - figures[second]):
            break
        step = (target - figures[best]) * (best - second) / rise
        value = min(max(best + step, best / MAX_FACTOR), max(best, 1) * MAX_FACTOR, rule.most)
    best = min(figures, key=miss)
    return best, figures[best]


def with_setting(simulator: Simulator, key: str, value: float) -> Simulator:
    return replace(simulator, options=[*simulator.options, "--set", f"{key}={value}"])


def current_value(simulator: Simulator, key: str) -> float:
    section, name = key.split(".")
    done = subprocess.run([simulator.warpsim, "config", *simulator.options], capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr.strip())
    value: float = tomllib.loads(done.stdout)[section][name]
    return value


def solve_rule(simulator: Simulator, rule: Rule, target: float) -> tuple[float, float]:
    def simulate(value: float) -> float:
        return rule.figure(measure(with_setting(simulator, rule.key, value), rule.names()))

    return solve(rule, simulate, target, current_value(simulator, rule.key))


def fit(simulator: Simulator, readings: Readings, prefixes: Sequence[str]) -> Iterator[str]:
    """Yields a line of TOML for each key that starts with one of the prefixes (any, if none)."""
    wanted = tuple(prefixes) or ""
    for key, (reading, divisor) in PUBLISHED.items():
        if not key.startswith(wanted):
            continue
        if reading not in readings:
            yield f"# {key} was not fitted: there is no reading {reading}"
            continue
        published = round(readings[reading] / divisor)
        simulator = with_setting(simulator, key, published)
        yield f"{key} = {published}  # published: {reading}"
    for rule in RULES:
        if not rule.key.startswith(wanted):
            continue
        if missing := [name for name in rule.names() if name not in readings]:
            yield f"# {rule.key} was not fitted: there is no reading {missing[0]}"
            continue
        target = rule.figure(readings)
        value, reached = solve_rule(simulator, rule, target)
        outcome = f"{' - '.join(rule.names())} is {number(target)}, simulated {number(reached)}"
        if abs(reached - target) > WORST_FIT * abs(target):
            yield f"# {rule.key} could not be fitted: {outcome} at best"
        else:
            simulator = with_setting(simulator, rule.key, value)
            yield f"{rule.key} = {value}  # measured: {outcome}"
