"""The commands that repeat a report's analysis. They go in a file beside it."""

from pathlib import PureWindowsPath

from petcore.data.dataset import Dataset, Origin
from petcore.files import command_line
from petcore.importing.choices import as_flags
from petcore.report.exhibit import Selection
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.defaults import settle
from petcore.report.topics.registry import TOPICS
from petcore.report.topics.scope import Source
from petcore.study.percents import spell_percents
from petcore.study.storage.reader import Study


def commands_file(source: Source, selection: Selection) -> str:
    lines = ["# Run these in a folder that holds the data files."]
    if isinstance(source, Assessment):
        return "\n".join([*lines, _validating(source.table()), ""])
    lines += commands(source)
    if outside := [name for name, each in source.file.learners.items() if not (each.runs_by_name or each.is_score)]:
        lines.append(f"# The command line cannot run {', '.join(map(repr, outside))}.")
    source = source.holding(selection.dataset)
    chosen = settle(source, TOPICS["summary"], selection)
    if chosen.dataset and chosen.learner and source.learners[chosen.learner].runs_by_name:
        lines += ["# This trains the reported model on every row, and saves it as a file that scores new rows."]
        lines += [_training(source, chosen.dataset, chosen.learner)]
    return "\n".join([*lines, ""])


def commands(study: Study) -> list[str]:
    """A command for each design, and for each way of reading its files."""
    lines, tables = [], study.file.descriptions
    for plan in map(study.file.plan.under, study.file.plan.designs):
        design = ["--learners", ",".join(name for name in plan.learners if study.file.learners[name].runs_by_name)]
        design += ["--train-sizes", spell_percents(plan.train_percents)]
        design += ["--class-shares", spell_percents(plan.class_shares)] if plan.class_shares else []
        design += ["--repeats", str(plan.repeats), "--seed", str(plan.seed)]
        if test := plan.design.test_table:
            second = {key: tables[test].origin.choices.get(key) for key in ("match", "without")}
            design += ["--test", _file(tables[test].origin, test), *as_flags(second)]
        else:
            design += plan.design.flags
        sources: dict[tuple[str, ...], list[str]] = {}
        for name in plan.datasets:
            roles = {
                f"{role}s": ",".join(tables[test or name].with_role(role)) or None for role in ("score", "subgroup")
            }
            flags = as_flags(tables[name].origin.choices) + as_flags(roles)
            sources.setdefault(tuple(flags), []).append(_file(tables[name].origin, name))
        command, design = ("run", [*design, "--out", "repeated.petlab"])
        if not plan.design.trains:
            command, design = "validate", ["--out", "repeated"]
        lines += [command_line(["petcore", command, *data, *flags, *design]) for flags, data in sources.items()]
    return lines


def _validating(data: Dataset) -> str:
    roles = {f"{role}s": ",".join(data.with_role(role)) or None for role in ("score", "subgroup")}
    flags = as_flags(data.origin.choices | roles | {"out": "repeated"})
    return command_line(["petcore", "validate", _file(data.origin, data.name), *flags])


def _training(study: Study, dataset: str, learner: str) -> str:
    about = study.descriptions[dataset]
    choices, features = dict(about.origin.choices), {feature.name for feature in about.schema.features}
    if others := [each.name for each, role in about.extras if role != "subgroup" and each.name not in features]:
        choices["ignore"] = list(dict.fromkeys([*choices.get("ignore", ()), *others]))
    flags = as_flags(choices | {"learner": learner, "seed": study.plan.seed, "out": "model.petmodel"})
    return command_line(["petcore", "train", _file(about.origin, dataset), *flags])


def _file(origin: Origin, name: str) -> str:
    """As an argument. 1.0.0 stored folders too, with either slash."""
    file_name = PureWindowsPath(origin.source).name or name
    return f"./{file_name}" if file_name.startswith("-") else file_name
