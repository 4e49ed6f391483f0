"""The paper's study from the command line, on two threads and on one.

`python -m tests.benchmarks.paper REVISION` instead times it in turns with that git revision.
"""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from petcore import open_study
from tests.benchmarks.common import PETCORE, paired_seconds, paper_sources, print_header, print_row, run_python


def run_paper(path, jobs):
    return run_python(*PETCORE, "run", *paper_sources(), "--jobs", jobs, "--out", path)


def main():
    print_header("Threads", "Fits", "Seconds", "Peak MB", "File MB")
    with tempfile.TemporaryDirectory() as folder:
        paths = {jobs: Path(folder, f"{jobs}.petlab") for jobs in (2, 1)}
        seconds = {}
        for jobs, path in paths.items():
            usage = run_paper(path, jobs)
            seconds[jobs] = usage.seconds
            figures = (open_study(path).n_finished, usage.seconds, usage.megabytes, path.stat().st_size / 1e6)
            print_row(str(jobs), *(f"{figure:,.0f}" for figure in figures))
        assert open_study(paths[1]).scores().equals(open_study(paths[2]).scores())
    print(f"\nTwo threads are {seconds[1] / seconds[2]:.2f}× as fast as one, with the same scores.")


def against(revision):
    def seconds(program, *arguments):
        path.unlink(missing_ok=True)
        return run_python(*program, "run", *arguments, "--jobs", 2, "--out", path).seconds

    with tempfile.TemporaryDirectory() as folder:
        path, archive, old = (Path(folder, name) for name in ("paper.petlab", "old.zip", "old"))
        subprocess.run(["git", "archive", "--output", archive, revision], check=True)
        shutil.unpack_archive(archive, old)
        first_on_path = f"import sys; sys.path[:0] = {[str(old), str(old / 'resources')]}; "
        programs = (["-c", first_on_path + PETCORE[1]], PETCORE)
        for program in programs:
            seconds(program, "liver", "--repeats", 1)  # compiles
        then, now = paired_seconds([partial(seconds, program, *paper_sources()) for program in programs], budget=0)
    print_header("Two threads", "Seconds", "")
    print_row(revision, f"{then:.0f}", "")
    print_row("This checkout", f"{now:.0f}", f"{1 - now / then:.0%} less")


if __name__ == "__main__":
    against(sys.argv[1])
