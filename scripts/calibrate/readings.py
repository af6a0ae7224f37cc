"""Readings as a file, with a line for each group of names that differ only in their last part, and compared."""

import math
import statistics
from collections import defaultdict
from pathlib import Path

Readings = dict[str, float]

BYTES_OF_NOISE = 2**18  # a profiled launch also moves its code, and the profiler's own data


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 1000 else f"{value:.4g}"


def to_text(readings: Readings, heading: str) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for name, value in readings.items():
        group, _, last = name.rpartition(".")
        groups[group].append(f"{last}={number(value)}")
    return f"# {heading}\n" + "".join(f"{group}: {' '.join(items)}\n" for group, items in groups.items())


def finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def load(path: Path) -> Readings:
    readings = {}
    for place, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            group, items = line.split(":")
            for item in items.split():
                last, value = item.split("=")
                readings[f"{group.strip()}.{last}"] = finite(value)
        except ValueError:
            raise ValueError(f"{path}:{place}: expected `group: name=number ...`, in UTF-8") from None
    if not readings:
        raise ValueError(f"{path}: has no readings")
    return readings


def comparison(recorded: Readings, simulated: Readings) -> str:
    """A table of the readings that both have, worst first."""
    errors = {
        name: (value - recorded[name]) / max(recorded[name], BYTES_OF_NOISE if name.endswith("_bytes") else 1)
        for name, value in simulated.items()
        if name in recorded
    }
    if not errors:
        raise ValueError("the GPU and the simulator have no such reading in common")
    width = max(map(len, errors))
    lines = [f"{'reading':{width}} {'GPU':>10} {'simulated':>10} {'error':>8}"]
    for name in sorted(errors, key=lambda name: -abs(errors[name])):
        lines.append(f"{name:{width}} {number(recorded[name]):>10} {number(simulated[name]):>10} {errors[name]:+8.1%}")
    sizes = [abs(error) for error in errors.values()]
    close = sum(size <= 0.1 for size in sizes)
    lines.append(f"{len(sizes)} readings: median error {statistics.median(sizes):.1%}, {close} within 10%")
    return "\n".join(lines) + "\n"
