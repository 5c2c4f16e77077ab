"""What a dense and a sparse peak each count."""

from ...charts.style import BLUE, GREY
from ...core.text.printing import show
from ...data import figures
from ..canvas import Canvas

_CELL, _GROUP, _TOP = 17, 4, 42
# The rows of the sparse matrix, in groups of four entries.
_SPARSE = ["x00x 0xx0", "00xx x0x0", "xx00 0x0x", "0xx0 00xx"]


def _matrix(canvas: Canvas, left: float, is_sparse: bool) -> None:
    for row, groups in enumerate(_SPARSE):
        for column, entry in enumerate(groups.replace(" ", "")):
            x, y = left + column * _CELL + 6 * (column // _GROUP), _TOP + row * _CELL
            if is_sparse and entry == "0":
                canvas.box(x, y, _CELL - 2, _CELL - 2, "0", GREY, tint=0, small=True)
            else:
                canvas.box(x, y, _CELL - 2, _CELL - 2, tint=0.4)


def sparsity() -> Canvas:
    """A dense matrix beside a 2:4 sparse one, each over the FP8 peak of a GB200 on it."""
    bottom = _TOP + len(_SPARSE) * _CELL
    canvas = Canvas(bottom + 54)
    for left, name, rule, peak in (
        (12, "Dense", "Any entries", figures.gb200_fp8),
        (188, "Sparse", "Two zeros in every four", figures.gb200_fp8_sparse),
    ):
        centre = left + _GROUP * _CELL + 2
        canvas.text(centre, 10, name, bold=True)
        canvas.text(centre, 27, rule, small=True)
        _matrix(canvas, left, name == "Sparse")
        canvas.text(centre, bottom + 14, f"Quoted as {show(peak.value, 'PFLOPS')}")
    canvas.key(12, bottom + 42, "Multiplied, and counted", BLUE, 0.4)
    canvas.key(188, bottom + 42, "Skipped, but still counted", GREY, 0)
    return canvas
