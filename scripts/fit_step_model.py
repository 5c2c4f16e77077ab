"""Refit the step model to the measured runs in the package's data, and store the result."""

import json
from pathlib import Path

from prometheus_model.training.fitting import fit, held_out_steps, mean_errors, measured_runs

if __name__ == "__main__":
    result, runs = fit(), measured_runs()
    path = Path(__file__).parent.parent / "prometheus_model" / "data" / "step_fit.json"
    path.write_text(json.dumps(result, indent=1) + "\n")
    errors = 100 * mean_errors(runs, held_out_steps(runs, result["without"]))
    print(result["constants"], result["bands"], sep="\n")
    print("\nMean error (%) with each family left out of the fit")
    print(errors.round(1).to_string())
