"""What the Numba peers share: reading the spec, and timing a model once it is compiled."""

import json
import sys
import time
from pathlib import Path


def read_spec():
    spec = json.loads(Path(sys.argv[1]).read_text())
    return spec["params"], spec.get("seed", 1)


def report(warm_up, run):
    """Prints the figures that `run` gives, and its seconds. `warm_up` is a small run that compiles it."""
    warm_up()
    start = time.perf_counter()
    figures = run()
    print(json.dumps(figures | {"seconds": time.perf_counter() - start}))
