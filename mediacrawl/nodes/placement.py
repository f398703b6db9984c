"""Chooses a job's worker."""

import hashlib
from collections.abc import Mapping

# A worker keeps its hosts until it has this much more than its share of the jobs.
TOLERANCE = 1.25


def choose(host: str, cores: Mapping[str, int], jobs: Mapping[str, int]) -> str:
    """Consistent hashing with bounded loads: the first worker in the host's own order that is not overfull.

    So a host stays with one worker's connections and caches, yet its videos spill over to every idle core.
    """
    if len(cores) == 1:
        return next(iter(cores))
    share = sum(jobs.get(worker, 0) for worker in cores) / sum(cores.values())
    roomy = [worker for worker in cores if jobs.get(worker, 0) / cores[worker] < max(1, TOLERANCE * share)]
    return max(roomy, key=lambda worker: hashlib.blake2b(f"{host} {worker}".encode(), digest_size=8).digest())
