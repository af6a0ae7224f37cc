"""A log-log plot of simulated against measured cycles, as SVG."""

import math
from html import escape

SIDE = 440
LEFT = 70
TOP = 20
BAND = 0.15
# The background is left clear, and these show on both light and dark ones.
INK = "#808890"
COLOURS = ["#2f81f7", "#e8710a", "#2da44e", "#bf5af2"]


def scatter_plot(series: dict[str, list[tuple[float, float]]]) -> str:
    """Each series is named, and holds (measured, simulated) for each launch."""
    values = [value for points in series.values() for point in points for value in point]
    low, high = min(values) / 1.3, max(values) * 1.3

    def x(cycles: float) -> float:
        return round(LEFT + SIDE * math.log(cycles / low) / math.log(high / low), 1)

    def y(cycles: float) -> float:
        return round(TOP + SIDE + LEFT - x(cycles), 1)

    def text(left: float, top: float, words: str, attributes: str = "") -> str:
        return f'<text x="{left}" y="{top}" {attributes}>{escape(words)}</text>'

    def line(path: str, opacity: float) -> str:
        return f'<path d="{path}" fill="none" stroke="{INK}" opacity="{opacity}"/>'

    over, under = 1 + BAND, 1 - BAND
    band = [(low, low), (low, low * over), (high / over, high), (high, high), (high, high * under), (low / under, low)]
    parts = [
        f'<polygon points="{" ".join(f"{x(a)},{y(b)}" for a, b in band)}" opacity="0.2"/>',
        line(f"M{LEFT},{TOP}h{SIDE}v{SIDE}h-{SIDE}zM{x(low)},{y(low)}L{x(high)},{y(high)}", 1),
        text(LEFT + SIDE / 2, TOP + SIDE + 42, "Cycles on the GPU", 'text-anchor="middle"'),
        text(-TOP - SIDE / 2, 18, "Simulated cycles", 'text-anchor="middle" transform="rotate(-90)"'),
        text(LEFT + SIDE - 10, TOP + SIDE - 12, f"The band is ±{BAND:.0%}", 'text-anchor="end"'),
    ]
    for tick in (step * 10**power for power in range(3, 12) for step in (1, 2, 5)):
        if low < tick < high:
            label = f"{tick // 10**6}M" if tick >= 10**6 else f"{tick // 1000}k"
            parts += [
                line(f"M{x(tick)},{TOP}v{SIDE}M{LEFT},{y(tick)}h{SIDE}", 0.25),
                text(x(tick), TOP + SIDE + 18, label, 'text-anchor="middle"'),
                text(LEFT - 6, y(tick) + 4, label, 'text-anchor="end"'),
            ]
    for index, (name, points) in enumerate(series.items()):
        parts += [
            f'<g fill="{COLOURS[index % len(COLOURS)]}">',
            text(LEFT + 12, TOP + 24 + 20 * index, f"● {name}: {len(points)} launches"),
            *(
                f'<circle cx="{x(measured)}" cy="{y(simulated)}" r="3" opacity="0.65"/>'
                for measured, simulated in points
            ),
            "</g>",
        ]
    size = f'width="{LEFT + SIDE + 20}" height="{TOP + SIDE + 54}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" fill="{INK}">'
    return "\n".join([start, *parts, "</svg>\n"])
