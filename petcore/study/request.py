"""From the options of `petcore run` and `run_study` to a request."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from petcore.data.dataset import Dataset
from petcore.data.extras import find_column
from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.design import Design
from petcore.designs.external import External
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError, unknown
from petcore.files import reporting
from petcore.study.joining import Request
from petcore.study.loading import Source, is_own_table, load_datasets, load_test_tables
from petcore.study.options import column_names, read_learners
from petcore.study.percents import is_split, read_percents
from petcore.study.plan import MAX_REPEATS, MAX_SEED, Arm, Plan, arms_of, check_whole
from petcore.study.presets import PRESETS, Preset
from petcore.study.splits import Tables, supplying_size
from petcore.study.storage.reader import open_study
from petcore.study.suggestions import internal_arms, suggested_design, suggested_sizes
from petcore.study.tables import give_roles, with_role

_FIXED_TEST = RandomSplit(20.0)  # class shares need the same test rows at every share


def make_request(
    out: Path, data: Sequence[Source] = (), choices: Mapping[str, Any] | None = None, /, **given: Any
) -> Request:
    """`choices` say how to read `data`, and `given` holds keywords of `run_study`, where None is no option.

    Options override the preset, and what both leave open comes from the study.
    """
    with reporting(out, "written"):
        stored = open_study(out).file if out.exists() else None
    options = {key: value for key, value in given.items() if value is not None}
    if (preset_name := options.get("preset")) not in (None, *PRESETS):
        raise unknown("preset", str(preset_name), PRESETS)
    preset = PRESETS[preset_name] if preset_name else None
    earlier = stored.plan if stored else Plan()
    check_whole("The seed", options.setdefault("seed", earlier.seed), 0, MAX_SEED)

    named, notes = load_datasets(data, choices or {}, preset.datasets if preset else (), stored, options)
    if not named and not stored:
        raise PetError(f"There is no study at {out} to continue. Name a data set or a preset to start one.")
    tables = {name: stored.dataset(name) for name in stored.descriptions} | named if stored else dict(named)
    datasets = [tables[name] for name in named or earlier.datasets]
    tests = load_test_tables(options, datasets, tables, stored)
    tables |= tests

    # With no learners named, a user's own table gets what the window would offer. So does `best` with a test table.
    is_default = not (stored or preset or "learners" in options) and any(map(is_own_table, datasets))
    n_rows = max(map(len, datasets)) if is_default or (preset_name == "best" and tests) else 0
    internal = suggested_design(n_rows) if n_rows else RandomSplit()
    designs = _named_designs(options, datasets[0], list(tests))
    if preset and not designs and preset.plan.design != RandomSplit():
        designs = [preset.plan.design]

    arms: dict[Arm, int] = {}
    for design in designs or earlier.designs or [internal]:
        before = earlier.under(design)
        keeps_its_data = before.arms and (not named or (design.test_table and not designs))
        its_data = [tables[name] for name in before.datasets] if keeps_its_data else datasets
        arms |= _arms(its_data, design, _with_preset(options, preset, design), before, n_rows)
    if untested := [name for name in named if all(arm.dataset != name for arm in arms)]:
        raise PetError(f"The study tests on {earlier.design.tested_on}, so {untested[0]} needs a test table (--test).")
    if n_rows and all(arm.design.test_table for arm in (*arms, *earlier.arms)):
        arms = internal_arms(arms, internal) | arms

    in_use = {arm.design for arm in arms}
    uses = list(dict.fromkeys(arm[:2] for arm in (*arms, *earlier.arms) if arm.design in in_use))
    scores, subgroups = (column_names(options.get(key), *tables.values()) for key in ("scores", "subgroups"))
    tables, lacking = give_roles(tables, uses, scores, subgroups)
    offered = PRESETS["best"] if is_default else preset or (None if stored else PRESETS["paper"])
    variants = read_learners(options["learners"]) if "learners" in options else ()
    variants = variants or (read_learners(offered.plan.learners) if offered else ())
    plan = Plan(arms, tuple(variant.name for variant in variants), options["seed"])
    return Request(plan, tables, variants, notes + lacking, options.get("model"))


def _with_preset(options: Mapping[str, Any], preset: Preset | None, design: Design) -> dict[str, Any]:
    """A preset's sizes and repeats are meant for random splits."""
    unsuited = () if isinstance(design, RandomSplit) else ("train_sizes", "repeats")
    offered = {key: value for key, value in preset.options.items() if key not in unsuited} if preset else {}
    return {**offered, **options}


def _named_designs(options: dict[str, Any], data: Dataset, test_tables: Sequence[str]) -> list[Design]:
    """`data` is the first data set, which says how many sites there are."""
    sizes, test_size = options.get("train_sizes", ""), options.get("test_size")
    if is_split(sizes) and "split_by_time" in options and test_size is None:
        test_size, options["train_sizes"] = sizes, 100
    percent = None if test_size is None else _one_percent(test_size)

    designs: list[Design] = []
    if "folds" in options:
        Folds(options["folds"]).check_sizes(())
        designs.append(Folds(int(options["folds"])))
    if "split_by_site" in options:
        column = find_column(data, options["split_by_site"]).name
        designs.append(BySite.of(with_role(data, column, "site"), column))
    if "split_by_time" in options:
        designs.append(ByTime(find_column(data, options["split_by_time"]).name, percent or ByTime.test_percent))
    designs += map(External, test_tables)

    is_random = is_split(options.get("train_sizes", "")) or (percent and "split_by_time" not in options)
    if is_random and designs:
        what = "--test-size" if percent else f"a split such as {sizes}"
        raise PetError(f"With {designs[0].flags[0].split('=')[0]} the test rows are settled, so {what} does not apply.")
    return [RandomSplit(percent)] if is_random else designs


def _one_percent(test_size: Any) -> float:
    percent, *others = read_percents("test size", test_size, side=1)
    if others:
        raise PetError(f"Give one test size, such as 20, not {test_size}.")
    return percent


def _arms(
    datasets: Sequence[Dataset], design: Design, options: Mapping[str, Any], before: Plan, n_rows: int
) -> dict[Arm, int]:
    """What the options leave open is as in the stored plan, `before`.

    For a new design it suits a table of `n_rows` or, if that is 0, is the design's default.
    """
    sizes, repeats = (before.train_percents, before.repeats) if before.arms else suggested_sizes(design, n_rows)
    repeats, is_new = options.get("repeats", repeats), not before.arms
    check_whole("The number of repeats", repeats, 1, MAX_REPEATS)
    shares = read_percents("class share", options["class_shares"]) if "class_shares" in options else ()
    if shares and design.largest_size is None:
        design, is_new = _FIXED_TEST, True
    if "train_sizes" in options:
        sizes = read_percents("training size", options["train_sizes"], or_all=True)
    elif shares and is_new:
        with_column = (with_role(data, *design.splits_by) if design.splits_by else data for data in datasets)
        prepared = (Tables.of(data, design).own for data in with_column)
        sizes = (min(supplying_size(design, data, shares, options["seed"], repeats) for data in prepared),)
    elif is_new:
        largest = design.largest_size or 100
        sizes = tuple(size for size in sizes if size <= largest) or (largest,)
    return arms_of((data.name for data in datasets), design, sizes, int(repeats), shares)
