"""One large tree: the cost of ten times the rows, and the gain from a second core."""

import time
from functools import partial

import numpy as np

from petcore.learners.training import Execution, Training
from petcore.learners.variants import parse_variant
from petcore.models.fitting import train
from tests.benchmarks.common import paired_seconds, print_header, print_row
from tests.benchmarks.scale import gaussian


def grow_seconds(data, threads):
    """One `C4.4` tree on all the rows, by the clock. The rows are new to the engine, so ranking them is counted."""
    rows = np.arange(len(data), dtype=np.uint32)
    training, start = Training(data.take(rows), rows, 0, Execution(threads=threads)), time.perf_counter()
    train(parse_variant("C4.4"), training)
    return time.perf_counter() - start


def main():
    small, large = gaussian(100_000), gaussian(1_000_000)
    timers = [partial(grow_seconds, *case) for case in ((small, 1), (large, 1), (large, 2))]
    tenth, one, two = paired_seconds(timers, budget=0)
    print_header("One tree, 20 columns", "Seconds", "")
    print_row("100,000 rows, one thread", f"{tenth:.2f}", "")
    print_row("1,000,000 rows, one thread", f"{one:.2f}", f"{one / tenth:.1f}× as long")
    print_row("1,000,000 rows, two threads", f"{two:.2f}", f"{one / two:.2f}× as fast")
