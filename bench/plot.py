"""Draws the kernel rate of powm, as a multiple of CGBN's, from the benchmark's powm.csv."""

import argparse
import csv
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

# The values of the `shared` column, each with its label, colour and marker.
SHARING = {
    "modulus+base": ("Shared modulus and base", "#009e73", "^"),
    "modulus": ("One shared modulus", "#d55e00", "s"),
    "nothing": ("A modulus per number", "#0072b2", "o"),
}

# For each kind of sharing, the multiple at each width.
Multiples = dict[str, dict[int, float]]


def read(paths: list[Path]) -> Multiples:
    """Of several rows for one point, the last counts."""
    multiples: Multiples = {shared: {} for shared in SHARING}
    for path in paths:
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                if multiple := row.get("kernel_x_cgbn"):
                    multiples[row["shared"]][int(row["bits"])] = float(multiple)
    return {shared: points for shared, points in multiples.items() if points}


def draw(multiples: Multiples) -> Figure:
    """Widths are evenly spaced, and the multiples are on a logarithmic scale."""
    widths = sorted({bits for points in multiples.values() for bits in points})
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot()
    for shared, points in multiples.items():
        label, colour, marker = SHARING[shared]
        places = sorted((widths.index(bits), multiple) for bits, multiple in points.items())
        axes.plot(*zip(*places), label=label, color=colour, marker=marker)
        for place in places:
            # The two lower lines can run close together.
            offset = (0, -14 if shared == "nothing" else 7)
            text = f"{place[1]:.3g}"
            axes.annotate(text, place, offset, textcoords="offset points", ha="center", color=colour)
    axes.axhline(1, label="CGBN", color="grey", linestyle="--", linewidth=1)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter("{x:g}×")
    axes.margins(y=0.12)
    axes.set_xticks(range(len(widths)), [str(bits) for bits in widths])
    axes.set(title="Modular exponentiation on an H100", xlabel="Bits", ylabel="Kernel rate over CGBN's")
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, nargs="+", help="one or more copies of powm.csv")
    parser.add_argument("--output", type=Path, required=True, help="the SVG file to write")
    arguments = parser.parse_args()
    try:
        multiples = read(arguments.csv)
        if not multiples:
            sys.exit("plot: no row has a kernel_x_cgbn; only the powm section on an H100 gives one")
        # The same figures give the same file.
        matplotlib.rcParams.update({"svg.hashsalt": "gmpgpu", "svg.fonttype": "none"})
        draw(multiples).savefig(arguments.output, metadata={"Date": None})
    except KeyError as error:
        sys.exit(f"plot: the input is not from the powm section: it lacks or has an unknown {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"plot: {error}")


if __name__ == "__main__":
    main()
