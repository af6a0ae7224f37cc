"""Turns a GPU's readings into a configuration: each key gets the value at which the simulator reads the same."""

import subprocess
import tomllib
from collections.abc import Callable, Sequence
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
RULES: list[Rule] = []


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
