"""The laws, the commands and the planner, against what one would do without them."""

import compileall
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import Case, Work

import prometheus_model
from prometheus_model import best_layouts, laws, plan_cluster, predict
from prometheus_model.data.example_jobs import EXAMPLE_JOBS

_LINE = {"spans": 3, "attenuation": 2e-4, "noise_figure": 5.5, "symbol_rate": 118e9}
_LINE |= {"channel_spacing": 150e9, "channels": 31}


def goodput_by_hand(interval: np.ndarray, mtbf: np.ndarray) -> np.ndarray:
    return interval / (mtbf * np.exp(600 / mtbf) * np.expm1((interval + 20) / mtbf))


def gsnr_by_hand(length: np.ndarray, power: np.ndarray) -> np.ndarray:
    c, wavelength, rate, a = 299792458, 1550e-9, 118e9, 2e-4 * np.log(10) / 10
    ase = 6.62607015e-34 * c / wavelength * rate * 10 ** ((5.5 + 2e-4 * length) / 10)
    spread = 16.7e-6 * wavelength**2 * rate**2 / (2 * c * a)
    scale = (
        8
        * (1.27e-3 / a) ** 2
        / (27 * spread)
        * np.arcsinh(np.pi / 2 * spread * 31 ** (2 * 118 / 150))
    )
    linear, kerr = 3 * ase / power, 3 * scale * np.expm1(-a * length) ** 2 * power**2
    return -10 * np.log10(linear + kerr * (1 + 2 * linear + kerr / 2))


def goodput_sweep(points: int) -> tuple[Work, Work]:
    interval, mtbf = np.random.default_rng(0).uniform([60, 1e3], [3600, 1e5], (points, 2)).T.copy()
    return (
        lambda: laws.checkpoint_goodput(
            interval=interval, job_mtbf=mtbf, save_time=20, restart_time=600
        ),
        lambda: goodput_by_hand(interval, mtbf),
    )


def gsnr_sweep(points: int) -> tuple[Work, Work]:
    length, power = np.random.default_rng(0).uniform([5e4, 1e-4], [1e5, 4e-3], (points, 2)).T.copy()
    return (
        lambda: laws.line_gsnr(span_length=length, launch_power=power, **_LINE),
        lambda: gsnr_by_hand(length, power),
    )


def sweeps() -> Iterator[Case]:
    for name, sweep in (("checkpoint_goodput", goodput_sweep), ("line_gsnr", gsnr_sweep)):
        ours, by_hand = sweep(10**6)
        np.testing.assert_allclose(ours(), by_hand())
        yield Case(f"A million points of `{name}`", ours, "hand-written NumPy", by_hand)
    yield Case(
        "Ten million points", goodput_sweep(10**7)[0], "a million", goodput_sweep(10**6)[0], True
    )


def commands() -> Iterator[Case]:
    def python(*words: str) -> Work:
        return lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True)

    # An installed package has its bytecode, as SymPy does. A checkout may not.
    compileall.compile_dir(Path(prometheus_model.__file__).parent, quiet=1)
    for word in ("verify", "--help"):
        ours = python("-m", "prometheus_model", word)
        yield Case(
            f"`prometheus-model {word}`, cold", ours, "`import sympy`", python("-c", "import sympy")
        )
    with tempfile.TemporaryDirectory() as folder:
        rows = (f"t{n},{n * 13.392:.1f} TB,{n} * gpus * each" for n in range(1, 4999))
        claims = Path(folder, "claims.csv")
        claims.write_text("\n".join(["id,published,formula", "gpus,72,", "each,186 GB,", *rows]))
        verify = ("-m", "prometheus_model", "verify", "--format", "json")
        yield Case(
            "The same with 5,000 claims",
            python(*verify, str(claims)),
            "the ledger",
            python(*verify),
        )


def plans() -> Iterator[Case]:
    layout = {
        "tp": 4,
        "pp": 8,
        "cp": 1,
        "ep": 1,
        "vp": 4,
        "micro_batch": 1,
        "fsdp": 0,
        "recompute": "none",
    }

    def sweep(sizes: int) -> Work:
        axes = {
            "active_gpus": np.linspace(8192, 131072, sizes).round(),
            "gpu_mtbi": np.linspace(1e8, 4e8, 100),
        }
        return lambda: plan_cluster(**layout).sweep(**axes)

    yield Case(
        "100,000 whole clusters, with a fixed layout", sweep(1000), "10,000", sweep(100), True
    )
    searching, sizes = plan_cluster(), np.geomspace(1e4, 1e6, 1000).round()
    yield Case(
        "1,000 whole clusters, each with its own search",
        lambda: searching.sweep(active_gpus=sizes),
        "one plan",
        plan_cluster,
    )

    def ranged(model: str) -> None:
        plan = plan_cluster(model=model, active_gpus="10k to 50k")
        plan.percentiles()
        plan.tornado()

    for model in (job["model"] for job in EXAMPLE_JOBS.values()):
        plain = partial(plan_cluster, model=model)
        yield Case(f"A plan of {model} with a range", partial(ranged, model), "a plain one", plain)
        yield Case(
            "The same with a target", partial(plain, target={"days": 30}), "a plain one", plain
        )


def searches() -> Iterator[Case]:
    for name, gpus in (("MoE", 4096), ("Dense", 32768)):
        job = EXAMPLE_JOBS[name] | {"gpu": "Catalina", "gpus": gpus}
        search, one_run = partial(best_layouts, **job), partial(predict, job | {"tp": 8, "pp": 8})
        yield Case(f"The best layouts of {job['model']}", search, "`predict` of one", one_run)
