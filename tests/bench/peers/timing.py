"""What the Numba peers share: reading the spec, and timing a model once it is compiled."""

import json
import statistics
import sys
import time
from pathlib import Path


def read_spec():
    spec = json.loads(Path(sys.argv[1]).read_text())
    return spec["params"], spec.get("seed", 1)


def report(warm_up, run):
    """Prints the figures that `run` gives, and its seconds. `warm_up` is a small run that compiles it.

    Like Throng's, they are the median of five runs, or of as many as start within three seconds.
    """
    warm_up()
    times = []
    while len(times) < 5 and sum(times) < 3:
        start = time.perf_counter()
        figures = run()
        times.append(time.perf_counter() - start)
    print(json.dumps(figures | {"seconds": statistics.median(times)}))
