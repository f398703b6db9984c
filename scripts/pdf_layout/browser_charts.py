"""Charts as SVG. Their labels line up much as a table's cells do."""

import cmath
from html import escape

from scripts.pdf_layout.material import Material

COLOURS = ["#1f4e79", "#2e74b5", "#a01c1c", "#2a7a4b", "#555", "#d2691e"]


class Chart:
    def __init__(self, material: Material, width: float, height: float) -> None:
        self._material, self._chance = material, material.chance
        self._width, self._height = width, height
        self._kind = self._chance.choice(["columns", "columns", "bars", "bars", "lines", "pie"])
        self._unit, self._scale = self._chance.choice(["", "%"]), self._chance.choice([1, 5, 10, 20, 500])
        self._left, self._top = 90 if self._kind == "bars" else 40, 35
        self._right, self._bottom = width - 15, height - 45
        self._shapes: list[str] = []

    def svg(self) -> str:
        chance, label = self._chance, self._material.text
        count, series, has_years = chance.randint(3, 9), chance.choice([1, 1, 2, 3, 4]), chance.random() < 0.4
        names = [str(2012 + at) if has_years else label("label")[:12] for at in range(count)]
        if self._kind == "pie":
            self._pie(names)
        else:
            self._plot(names, series, self._axis())
        for one in range(series) if series > 1 else ():
            x = self._left + one * (self._right - self._left) / series
            self._shapes.append(f"<rect x={x} y={self._height - 17} width=8 height=8 fill='{COLOURS[one]}' />")
            self._text(x + 12, self._height - 9, label("label")[:14], "start")
        if chance.random() < 0.4:
            face = f"font-size={chance.uniform(1, 1.5)}em font-weight={chance.choice(['bold', 'normal'])}"
            self._text(self._width / 2, 20, self._material.words(2, 6), more=face)
        if chance.random() < 0.3:
            turned = f"transform='translate(10 {self._height / 2}) rotate(-90)'"
            self._text(0, 0, self._material.words(1, 3), more=turned)
        return "".join(self._shapes)

    def _text(self, x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> None:
        self._shapes.append(f"<text x={x} y={y} text-anchor={anchor} {more}>{escape(words)}</text>")

    def _point(self, along: float, value: float) -> tuple[float, float]:
        """Both go from 0 to 1: one along the names, and one up the scale."""
        across, down = (value, along) if self._kind == "bars" else (along, 1 - value)
        return self._left + (self._right - self._left) * across, self._top + (self._bottom - self._top) * down

    def _path(self, points: list[tuple[float, float]], paint: str) -> None:
        corners = "L".join("{} {}".format(*self._point(*point)) for point in points)
        self._shapes.append(f"<path d='M{corners}' {paint} />")

    def _axis(self) -> int:
        """Returns the greatest value."""
        steps, has_grid = self._chance.randint(4, 8), self._chance.random() < 0.6
        for at in range(steps + 1) if self._chance.random() < 0.8 else ():
            x, y = self._point(0, at / steps)
            x, y = (x, self._bottom + 14) if self._kind == "bars" else (x - 16, y + 3)
            self._text(x, y, f"{at * self._scale}{self._unit}")
            if has_grid or not at:
                self._path([(0, at / steps), (1, at / steps)], "stroke='#bbb'")
        return steps * self._scale

    def _plot(self, names: list[str], series: int, greatest: int) -> None:
        is_stacked, has_values, step = self._chance.random() < 0.5, self._chance.random() < 0.65, 1 / len(names)
        ends: dict[int, tuple[float, float]] = {}
        for at, name in enumerate(names):
            x, y = self._point(step * (at + 0.5), 0)
            self._text(*((x - 6, y + 3, name, "end") if self._kind == "bars" else (x, y + 14, name, "middle")))
            low = 0.0
            for one in range(series):
                high = low + self._chance.uniform(0.3, 1) / (series if is_stacked else 1)
                thick = step * (0.6 if is_stacked else 0.7 / series)
                start = step * (at + 0.17) + (0 if is_stacked else thick * one)
                end = (start + thick / 2, high)
                if self._kind == "lines":
                    self._path([ends.get(one, end), end], f"stroke='{COLOURS[one]}' stroke-width=2")
                else:
                    corners = [(start, low), (start, high), (start + thick, high), (start + thick, low)]
                    self._path(corners, f"fill='{COLOURS[one]}'")
                if has_values:
                    x, y = self._point(end[0], (low + high) / 2 if is_stacked else high + 0.04)
                    self._text(x, y + 3, f"{(high - low) * greatest:.0f}{self._unit}")
                ends[one], low = end, high * is_stacked

    def _pie(self, names: list[str]) -> None:
        centre, radius = complex(self._width, self._height) / 2, self._height / 4
        for at, name in enumerate(names):
            start, end, label = (
                centre + cmath.rect(reach, turn * cmath.tau / len(names))
                for turn, reach in ((at, radius), (at + 1, radius), (at + 0.5, radius * 1.5))
            )
            arc = f"L{start.real} {start.imag}A{radius} {radius} 0 0 1 {end.real} {end.imag}Z"
            self._shapes.append(f"<path d='M{centre.real} {centre.imag}{arc}' fill='{COLOURS[at % 6]}' />")
            self._text(label.real, label.imag, f"{name} {self._chance.randint(1, 40)}%")
