"""Reading the tables that a run names, and giving each its name in the study."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from petcore.data.catalogue import CATALOGUE, absent, is_available
from petcore.data.dataset import Dataset
from petcore.data.extras import without_columns
from petcore.data.packing import Description
from petcore.data.schema import Feature
from petcore.data.synthetic import noise_percent
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.loading import load_dataset
from petcore.study.joining import same_table
from petcore.study.options import column_names
from petcore.study.storage.study_file import StudyFile
from petcore.study.table_names import reading_name, renamed, unused_name

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | Dataset | pd.DataFrame"


def as_list(sources: "Source | Iterable[Source]") -> list[Any]:
    is_one = isinstance(sources, str) or not isinstance(sources, Iterable) or hasattr(sources, "columns")
    return [sources] if is_one else list(sources)  # type: ignore[arg-type]


def is_own_table(data: Dataset) -> bool:
    return not (data.name in CATALOGUE and data.origin.credit) and noise_percent(data.origin.source) is None


def load_datasets(
    sources: Sequence[Source],
    choices: Mapping[str, Any],
    of_preset: Sequence[str],
    stored: StudyFile | None,
    options: Mapping[str, Any],
) -> tuple[dict[str, Dataset], list[str]]:
    """The data sets by name, the preset's first, and notes on them. A source takes the place of a preset's set."""
    given: dict[str, Dataset] = {}
    notes = []
    for source in sources:
        data = (
            source
            if isinstance(source, Dataset)
            else _load(source, {**choices, "scores": options.get("scores")}, stored)
        )
        name = _name_in_study(data, column_names(options.get("scores"), data), given, stored)
        if name != data.name:
            notes.append(f"{data.name} is read in more than one way, and this reading is called '{name}'.")
        given[name] = renamed(data, name)

    datasets = {}
    for name in of_preset:
        if name in given:
            datasets[name] = given[name]
        elif stored and name in stored.plan.datasets:
            datasets[name] = stored.dataset(name)
        elif name in CATALOGUE and not is_available(name):
            notes.append(f"Going on without one of the preset's data sets: {absent(name)}")
        else:
            datasets[name] = load_dataset(name)
    return datasets | given, notes


def _load(source: Source, choices: Mapping[str, Any], stored: StudyFile | None) -> Dataset:
    """A study that is continued keeps its reading of a file, though a later release would guess otherwise, or ask."""
    for name, about in stored.descriptions.items() if stored and isinstance(source, str | os.PathLike) else ():
        schema, origin = about.schema, about.origin
        if origin.source != Path(str(source)).name or _users_choices(origin.choices, about) != _users_choices(
            choices, about
        ):
            continue
        as_stored = {"target": schema.target, "positive": schema.outcome.positives}
        as_stored |= {"use": [feature.name for feature in schema.features]}
        # Beside a test table with groups, format 2 made a group of each row of a table that had none.
        for no_group in dict.fromkeys([not about.grouped, True]):
            with suppress(PetError):
                data = load_dataset(source, **{**choices, **as_stored, "no_group": no_group})
                if _is_stored(stored, name, data):
                    origin = replace(origin, choices=_not_ignoring(origin.choices, data.features))
                    return replace(data, schema=replace(data.schema, recipe=schema.recipe), origin=origin)
    return load_dataset(source, **choices)


def _users_choices(choices: Mapping[str, Any], about: Description) -> Choices:
    """The choices that the user made, without those that a study adds: format 2 ignored each column with a role."""
    choices = _not_ignoring(choices, [feature for feature, role in about.extras if role in ("time", "site", "score")])
    return Choices.of({key: value for key, value in choices.items() if key not in ("decimal", "date_order", "scores")})


def _not_ignoring(choices: Mapping[str, Any], columns: Iterable[Feature]) -> dict[str, Any]:
    names = {column.name for column in columns}
    ignored = [name for name in choices.get("ignore", ()) if name not in names]
    return {key: value for key, value in choices.items() if key != "ignore"} | ({"ignore": ignored} if ignored else {})


def _name_in_study(data: Dataset, scores: Sequence[str], given: Mapping[str, Dataset], stored: StudyFile | None) -> str:
    """Its own name, unless another reading of the same file has that."""
    origins = {name: about.origin for name, about in stored.descriptions.items()} if stored else {}
    origins |= {name: other.origin for name, other in given.items()}
    if data.name not in origins:
        return data.name
    readings = [name for name in origins if name == data.name or name.startswith(f"{data.name} (")]
    for name in readings:
        if given[name].fingerprint == data.fingerprint if name in given else _is_stored(stored, name, data, scores):
            return name
    new_names = [reading_name(data, origins[name], origins) for name in readings]
    if all(new_names):
        return str(new_names[0])
    if data.name in given:
        raise PetError(f"Two different data sets are both named '{data.name}'. Rename one of them.")
    return data.name  # joining it to the study says what is wrong


def _is_stored(stored: StudyFile | None, name: str, data: Dataset, scores: Sequence[str] = ()) -> bool:
    return stored is not None and same_table(stored, name, without_columns(data, scores)) is not None


def load_test_tables(
    options: Mapping[str, Any], trained_on: Sequence[Dataset], tables: Mapping[str, Dataset], stored: StudyFile | None
) -> dict[str, Dataset]:
    """Each is read as the one data set was, and named after its file. `tables` are those that have names already."""
    if "test" not in options:
        if options.get("match") or options.get("without"):
            raise PetError("--match and --without say how to read a test table, and none was named (--test).")
        return {}
    if len(trained_on) != 1:
        raise PetError(f"A test table goes with one data set to train on, and there are {len(trained_on)}. Name one.")
    from petcore.models.new_rows import read_test_table

    (like,), test = trained_on, options["test"]
    old = [arm.tested for arm in stored.plan.arms if arm.dataset == like.name != arm.tested] if stored else []
    judged = [score for scores in stored.plan.scores.values() for score in scores] if stored else []
    scores = [*column_names(options.get("scores"), like), *judged]
    tests: dict[str, Dataset] = {}
    for label, source in test.items() if isinstance(test, Mapping) else ((None, each) for each in as_list(test)):
        data = read_test_table(source, like, scores, options.get("match", ()), options.get("without", ()))
        name = str(label or data.origin.source or data.name)
        if not label and (
            same := [other for other in old if other.startswith(name) and _is_stored(stored, other, data)]
        ):
            name = same[0]
        elif name in tests or name not in old or not (label or isinstance(source, str | os.PathLike)):
            name = unused_name(name, [*tables, *tests])  # a file that has changed keeps its name, and is refused
        tests[name] = renamed(data, name)
    return tests
