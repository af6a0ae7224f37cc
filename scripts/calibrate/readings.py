"""The file of readings: a line for each group of names that differ only in their last part."""

from collections import defaultdict
from pathlib import Path

Readings = dict[str, float]


def to_text(readings: Readings, heading: str) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for name, value in readings.items():
        group, _, last = name.rpartition(".")
        groups[group].append(f"{last}={value:.0f}" if value >= 1000 else f"{last}={value:.4g}")
    return f"# {heading}\n" + "".join(f"{group}: {' '.join(items)}\n" for group, items in groups.items())


def load(path: Path) -> Readings:
    readings = {}
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            group, items = line.split(":")
            for item in items.split():
                last, value = item.split("=")
                readings[f"{group.strip()}.{last}"] = float(value)
        except ValueError:
            raise ValueError(f"{path}:{number}: expected `group: name=number ...`") from None
    return readings
