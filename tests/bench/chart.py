"""Draws ratios as horizontal bars on a logarithmic scale, in SVG."""

import math
from xml.etree.ElementTree import Element, SubElement, tostring

WIDTH = 720
LABEL_WIDTH = 170
RIGHT_MARGIN = 60
ROW = 26
BAR = 16
HEADER = 2 * ROW
FASTER, SLOWER, INK, GRID = "#2a7f62", "#b3472f", "#222", "#ccc"


def add(parent: Element, tag: str, text: str | None = None, **attributes: str | float) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    SubElement(parent, tag, named).text = text


def draw(title: str, ratios: dict[str, float]) -> str:
    lowest = math.floor(math.log2(min(1, *ratios.values())))
    highest = math.ceil(math.log2(max(2, *ratios.values())))
    bottom = HEADER + ROW * len(ratios)

    def place(ratio: float) -> int:
        share = (math.log2(ratio) - lowest) / (highest - lowest)
        return LABEL_WIDTH + round(share * (WIDTH - LABEL_WIDTH - RIGHT_MARGIN))

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(WIDTH), height=str(bottom + ROW))
    svg.set("style", f"font: 13px sans-serif; fill: {INK}")
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", title, x=BAR, y=ROW, font_weight="bold")
    for power in range(lowest, highest + 1):
        x = place(2.0**power)
        add(svg, "line", x1=x, x2=x, y1=HEADER - BAR // 2, y2=bottom, stroke=INK if power == 0 else GRID)
        add(svg, "text", f"{2.0**power:g}x", x=x, y=bottom + BAR, text_anchor="middle")
    for row, (name, ratio) in enumerate(ratios.items()):
        top = HEADER + row * ROW
        baseline = top + BAR * 3 // 4
        left, right = sorted((place(1), place(ratio)))
        add(svg, "text", name, x=LABEL_WIDTH - BAR // 2, y=baseline, text_anchor="end")
        add(svg, "rect", x=left, y=top, width=right - left, height=BAR, fill=FASTER if ratio >= 1 else SLOWER)
        add(svg, "text", f"{ratio:.1f}x", x=right + BAR // 4, y=baseline)
    return tostring(svg, encoding="unicode") + "\n"
