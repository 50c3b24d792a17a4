"""Where a picture goes, and how it gets there."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from songrec_sql.errors import OptionError
from songrec_sql.output.destination import Destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
DPI = 150


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise OptionError("Drawing needs Matplotlib: pip install 'songrec-sql[plot]'")


def picture_destination(
    path: Path, protected: Iterable[Path], flag: str = "--output"
) -> Destination:
    """Refuses, before the long work, a picture that cannot be drawn or written."""
    if path.suffix.lower() not in SUFFIXES:
        raise OptionError(f"The name of the plot must end in one of {', '.join(SUFFIXES)}.")
    require_matplotlib()
    try:
        return Destination.choose(path, "table", protected)._replace(format=path.suffix[1:].lower())
    except OptionError as error:
        raise OptionError(str(error).replace("--output", flag, 1)) from None


def save(figure: Figure, destination: Destination) -> None:
    with destination.opened() as stream:
        figure.savefig(stream, format=destination.format, dpi=DPI)
