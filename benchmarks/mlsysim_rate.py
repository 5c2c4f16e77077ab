"""Print mlsysim's seconds for one layout and for Young's interval, from its own environment."""

import time
import timeit
from itertools import product

from mlsysim import Models, Systems
from mlsysim.physics.reliability import calc_young_daly_interval
from mlsysim.solvers import DistributedModel

layouts = list(product([1, 2, 4, 8], [1, 2, 4, 8, 16], [1, 2, 4, 8]))
solver, times = DistributedModel(), []
for _ in range(3):
    start = time.perf_counter()
    for tp, pp, micro_batches in layouts:
        solver.solve(
            Models.Language.Llama3_70B,
            Systems.Clusters.Training_1K,
            batch_size=8192,
            tp_size=tp,
            pp_size=pp,
            microbatch_count=micro_batches,
        )
    times.append(time.perf_counter() - start)
calls = timeit.repeat(lambda: calc_young_daly_interval(20.0, 7200.0), number=1000)
print(min(times) / len(layouts), min(calls) / 1000)
