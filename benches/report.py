#!/usr/bin/env python3
"""Prints the last criterion run as a table of ratios, and draws docs/layouts.svg from it."""

import json
import math
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CHARTED = ["count/8192", "fill/8192", "neighbours/8192", "get/8192", "walls/8192", "block_at/8192"]

Times = dict[str, dict[str, float]]


def read_times() -> Times:
    """The mean nanoseconds of each function in each group."""
    times: Times = {}
    for results in ("target/criterion", "benches/peers/target/criterion"):
        for path in sorted((ROOT / results).glob("**/new/benchmark.json")):
            name = json.loads(path.read_text())
            mean = json.loads(path.with_name("estimates.json").read_text())["mean"]
            times.setdefault(name["group_id"], {})[name["function_id"]] = mean["point_estimate"]
    return times


def rounded(number: float) -> str:
    return f"{number:,.{max(0, 2 - math.floor(math.log10(max(number, 1))))}f}"


def duration(nanoseconds: float) -> str:
    if nanoseconds < 1e6:
        return f"{rounded(nanoseconds / 1e3)} µs"
    return f"{rounded(nanoseconds / 1e6)} ms"


def print_table(times: Times) -> None:
    for group, functions in sorted(times.items()):
        ours = functions.get("bytegrid")
        if ours is None:
            continue
        others = (item for item in functions.items() if item[0] != "bytegrid")
        ratios = ", ".join(f"`{name}` {rounded(time / ours)}" for name, time in others)
        print(f"| `{group}` | {duration(ours)} | {ratios} |")


def chart(times: Times) -> str:
    parts, y = [], 46
    for group in CHARTED:
        shown = [item for item in times[group].items() if item[0].startswith(("bytegrid", "naive"))]
        longest = max(time for _, time in shown)
        parts.append(f'<text x="12" y="{y + 13}" font-weight="bold">{group.split("/")[0]}</text>')
        for name, time in shown:
            width = max(2, round(400 * time / longest))
            colour = "#d62060" if name == "bytegrid" else "#9aa2b0"
            parts.append(f'<text x="200" y="{y + 13}" text-anchor="end">{name}</text>')
            parts.append(f'<rect x="208" y="{y}" width="{width}" height="17" fill="{colour}"/>')
            parts.append(f'<text x="{214 + width}" y="{y + 13}">{duration(time)}</text>')
            y += 21
        y += 12
    title = (
        "Naive and compact layouts at 8192x8192. Shorter is faster; each group has its own scale."
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="690" height="{y}"'
            ' font-family="sans-serif" font-size="13" fill="#22242e">',
            '<rect width="100%" height="100%" fill="white"/>',
            f'<text x="12" y="24">{title}</text>',
            *parts,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    measured = read_times()
    print_table(measured)
    (ROOT / "docs/layouts.svg").write_text(chart(measured))
