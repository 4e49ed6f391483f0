"""The first `petgui --preset quick`, from the start of its process until a curve is drawn. It needs a display."""

import json
import os
import tempfile
import time
from unittest.mock import patch


def first_curve():
    from tests.benchmarks.window import Watch

    watch = Watch()
    session = watch.window.lab.session
    watch.gaps.clear()
    watch.window.lab.run_preset("quick", None)
    watch.until(watch.has_curves)
    print(json.dumps([time.time(), watch.stalls()]))
    session.stop()
    watch.until(lambda: not session.running)
    watch.close()


def main():
    from tests.benchmarks.common import own_folders, print_header, print_row, run_python

    print_header("Until the first curve", "Seconds", "Longest stall")
    with tempfile.TemporaryDirectory() as kernels, patch.dict(os.environ, NUMBA_CACHE_DIR=kernels):
        for label in ("Nothing compiled, as from a git URL", "Compiled, as a release or `packaging/run` has it"):
            with tempfile.TemporaryDirectory() as folder, own_folders(folder):
                start = time.time()
                drawn, stalls = json.loads(run_python("-m", __name__).output)
            print_row(label, f"{drawn - start:.1f}", stalls)


if __name__ == "__main__":
    first_curve()
