"""The look that all figures share, and their conversion to files."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which most colour-blind readers can tell apart, and two more.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#999933")
MARKERS = "osD^vP"
GREY = "#777777"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name with dollar signs is no formula
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 5,
    "errorbar.capsize": 2.5,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",  # the browser has fonts for every script
    "svg.hashsalt": "docmt",
}
UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass
class Chart:
    title: str
    draw: Callable[[], Figure]
    notes: list[str] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)  # the numbers drawn, for CSV

    def render(self, kind: str, captioned: bool = True) -> bytes:
        """As pdf, png or svg. A file that travels alone carries its title and notes."""
        stream = io.BytesIO()
        with _house_style():
            figure = self.draw()
            if captioned:
                figure.suptitle(self.title, fontsize=11)
            figure.draw_without_rendering()
            figure.set_layout_engine("none")
            for legend in figure.legends:  # or it slides down into the notes when the page grows for them
                legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
            if captioned:
                width = int(figure.get_figwidth() * 19)
                lines = [line for note in self.notes for line in textwrap.wrap(note, width)]
                figure.text(0.01, -0.02, "\n".join(lines), fontsize=6.5, color="#444444", va="top")
            figure.savefig(stream, format=kind, dpi=200, bbox_inches="tight", metadata=UNDATED[kind])
        return stream.getvalue()


@contextmanager
def _house_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # a user's matplotlibrc could send labels through LaTeX
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def panels(titles: list[str], per_row: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """A titled panel for each title, each of `size` inches."""
    columns = min(per_row, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, n + 1, title=title) for n, title in enumerate(titles)]


def series_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def shared_legend(figure: Figure, columns: int = 4) -> None:
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        artists, labels = axes.get_legend_handles_labels()
        handles.update(zip(labels, artists, strict=True))
    if handles:
        figure.legend(handles=list(handles.values()), loc="outside lower center", ncols=columns)
