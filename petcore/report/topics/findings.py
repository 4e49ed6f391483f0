"""What was found in the data that bears on a study's results."""

from petcore.report.topics.assessment import Assessment
from petcore.report.topics.scope import Source
from petcore.study.cautions import cautions
from petcore.study.storage.reader import Study


def findings(source: Source, dataset: str = "") -> list[str]:
    """What bears on the results of this design, in the data set and in any test table."""
    found = own_findings(source, dataset)
    if isinstance(source, Study) and (test := source.plan.design.test_table):
        first, *rest = source.file.descriptions[test].origin.findings or [""]
        found += [f"In the test table {test}: {first}", *rest] if first else []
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
