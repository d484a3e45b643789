"""What all figures share: their file formats, and text that comes from a corpus."""

import os
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, BinaryIO

from textvec_cli.cli.terminal import printable, width_of
from textvec_cli.errors import TextvecError, needs_extra
from textvec_cli.storage.atomic import Writer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Okabe and Ito's colours, without those that are too pale for text.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

# What would otherwise make two runs differ.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH, _MOST_DOTS_A_SIDE = 300, 8000


def figure_format(path: str) -> str:
    """Fails if no figure could be drawn to this path, so call it before the work."""
    file_format = os.path.splitext(path)[1].lower().removeprefix(".")
    if file_format not in _METADATA:
        raise TextvecError(f"--plot {path}: the name must end in .png, .svg or .pdf.")
    with needs_extra("plot", "--plot"):
        import matplotlib  # noqa: F401
    return file_format


def save(figure: "Figure", file: BinaryIO, file_format: str) -> None:
    from matplotlib import rc_context

    dpi = min(_DOTS_PER_INCH, int(_MOST_DOTS_A_SIDE / max(figure.get_size_inches())))
    with rc_context({"svg.hashsalt": "textvec"}):
        figure.savefig(file, format=file_format, dpi=dpi, metadata=_METADATA[file_format])


def writer_with_names(draw: Callable[[], "Figure"], names: Iterable[str], path: str) -> Writer:
    """Writes a figure that shows these names: in fonts that have their letters, and with `$` as only a character."""
    from matplotlib import rc_context

    from textvec_cli.cli.views.fonts import families_for

    settings: Any = {"font.family": families_for(list(names)), "text.parse_math": False, "text.usetex": False}

    def write(file: BinaryIO) -> None:
        with rc_context(settings), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # said already
            save(draw(), file, figure_format(path))

    return write


def caption(name: str, width: int) -> str:
    """The name on one line, at most `width` letters wide. A long one loses its middle, since ids differ at the ends."""
    name = printable(name)
    shown, kept = name, width // 2
    while width_of(shown) > width or len(shown) > 2 * width:
        shown, kept = f"{name[:kept]}…{name[-kept:]}", kept - 1
    return shown
