"""vl-convert in a process of its own.

Its JavaScript engine aborts where it cannot reserve memory, as under `ulimit -v`, and would take
the caller with it. The process is kept, since it takes a second to start.
"""

import atexit
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from ..core.errors import InputError

_SERVE = """
import pickle, sys
sys.path[:] = sys.argv[1:]
import vl_convert
vl_convert.vegalite_to_svg({"mark": "point"})
while True:
    name, spec, options = pickle.load(sys.stdin.buffer)
    try:
        answer = getattr(vl_convert, name)(spec, **options)
    except ValueError as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.flush()
"""
_ONE_AT_A_TIME = threading.Lock()


def _stop(process: Any) -> None:
    with suppress(OSError), process:
        process.kill()


@cache
def started() -> Any:
    """The process. Ask early, and it gets ready while the results are worked out."""
    command, pipe = [sys.executable, "-P", "-c", _SERVE, *sys.path], subprocess.PIPE
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
    )
    atexit.register(_stop, process)
    return process


def convert(name: str, spec: dict[str, Any], **options: Any) -> bytes:
    """What the function of this name in vl-convert makes of a spec."""
    with _ONE_AT_A_TIME:
        process = started()
        try:
            pickle.dump((name, spec, options), process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except BaseException as error:  # after an interrupt too, its answers would be out of step
            _stop(process)
            started.cache_clear()
            if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise
            answer = ValueError("vl-convert stopped, as it does under a memory limit (ulimit -v)")
    if isinstance(answer, ValueError):
        raise InputError(f"cannot draw a chart: {answer}")
    return answer.encode() if isinstance(answer, str) else bytes(answer)
