"""Run every benchmark, or those named: python -m tests.benchmarks [NAME ...]. Each prints Markdown tables."""

import argparse
from importlib import import_module

from petcore.study.execution.warmup import warm_up

NAMES = """peers paper launch window views one_tree scale loading models exports kills questions
    forecasts significance intervals intervals_models validation modern boosters
    large_boosters survival intervals_weighted classes intervals_classes commands""".split()  # noqa: SIM905

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
if __name__ == "__main__":
    names = parser.parse_args().names or NAMES
    warm_up()
    for name in names:
        print(f"\n## {name}", flush=True)
        import_module(f"tests.benchmarks.{name}").main()
