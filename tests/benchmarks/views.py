"""How long each topic takes to build, from a study just opened, with the program's modules already loaded."""

import time

from petcore.report.exhibit import Selection
from petcore.report.topics.registry import TOPICS, show
from petcore.study.storage.reader import open_study
from tests.benchmarks.common import paper_study


def milliseconds(path, topic, selection):
    study = open_study(path)
    study.fits()
    start = time.perf_counter()
    show(study, topic, selection)
    return f"{1000 * (time.perf_counter() - start):.0f}"


def main():
    path = paper_study()
    study = open_study(path)
    by_size = sorted(study.plan.datasets, key=lambda name: study.descriptions[name].n_rows)
    largest, (fewest, *_, most) = by_size[-1], study.plan.train_percents
    for topic in TOPICS:
        show(study, topic, Selection(dataset=by_size[0]))
    print(f"| Topic | Overall, ms | {largest} at {most:g}%, ms | {largest} at {fewest:g}%, ms |\n|---|--:|--:|--:|")
    cases = [(name, name, "default") for name in TOPICS]
    cases += [(f"reliability, {binning}", "reliability", binning) for binning in ("count", "distinct", "isotonic")]
    for label, name, binning in cases:
        topic = TOPICS[name]
        times = ["" if topic.one_dataset else milliseconds(path, name, Selection())]
        for size in (most, fewest):
            selection = Selection(dataset=largest, train_percent=size, binning=binning)
            times.append(milliseconds(path, name, selection) if "dataset" in topic.reads else "")
        print(f"| {label} | {' | '.join(times)} |", flush=True)
