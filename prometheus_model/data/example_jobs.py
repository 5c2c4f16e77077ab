"""Two illustrative jobs. Meta has not published the shape of any model trained on Prometheus."""

from typing import Any

EXAMPLE_JOBS: dict[str, dict[str, Any]] = {
    "Dense": {"model": "Llama-3.1-405B", "precision": "FP8", "seq": 8192, "global_batch": 4096},
    "MoE": {"model": "DeepSeek-V3", "precision": "FP8", "seq": 4096, "global_batch": 16384},
}
