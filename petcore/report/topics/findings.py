"""What was found in the data that bears on a study's results."""

from petcore.report.topics.assessment import Assessment
from petcore.report.topics.scope import Source
from petcore.study.cautions import cautions
from petcore.study.storage.reader import Study


def findings(source: Source, dataset: str = "") -> list[str]:
    """What bears on the results, in the data set and in its test tables."""
    found = own_findings(source, dataset)
    if isinstance(source, Study):
        tests = (arm.design.test_table for arm in source.file.plan.arms if arm.dataset == dataset)
        for test in dict.fromkeys(filter(None, tests)):
            texts = source.file.descriptions[test].origin.findings
            found += [text if place else f"In the test table {test}: {text}" for place, text in enumerate(texts)]
    return found


def own_findings(source: Source, dataset: str) -> list[str]:
    """What was found in reading the data set, and in splitting its rows."""
    if isinstance(source, Assessment):
        markers = [
            f"{name} leaves 0 to 1, so it is judged as a raw marker, by its ranking alone. If it is a percentage, "
            "divide it by 100 to have its calibration judged."
            for name in source.evidence.markers
        ]
        return [*source.table().origin.findings, *markers]
    found = list(source.descriptions[dataset].origin.findings)
    for view in (view for view in map(source.under, source.designs) if dataset in view.plan.datasets):
        warnings = [each for each in cautions(view, dataset) if each.level == "warning" and each.name != "constant"]
        found += [each.public or each.sentence for each in warnings]
    return list(dict.fromkeys(found))
