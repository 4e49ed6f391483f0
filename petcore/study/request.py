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
from petcore.learners.registry import PAPER_LEARNERS
from petcore.study.joining import Request
from petcore.study.loading import Source, is_own_table, load_datasets, load_test_tables
from petcore.study.options import column_names, read_learners
from petcore.study.percents import is_split, read_percents
from petcore.study.plan import MAX_REPEATS, MAX_SEED, Arm, Plan, arms_of, check_whole
from petcore.study.presets import PRESETS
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
    earlier = stored.plan if stored else Plan()
    options: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if (preset_name := options.get("preset")) not in (None, *PRESETS):
        raise unknown("preset", str(preset_name), PRESETS)
    preset = PRESETS[preset_name] if preset_name else None

    own, notes = load_datasets(data, choices or {}, preset.datasets if preset else (), stored, options)
    if not own and not stored:
        raise PetError(f"There is no study at {out} to continue. Name a data set or a preset to start one.")
    names = list(own) or list(earlier.datasets)
    tables = {name: stored.dataset(name) for name in stored.descriptions} | own if stored else own
    tests = load_test_tables(options, [tables[name] for name in names], tables, stored)
    tables = tables | tests

    # With no learners named, a user's own table gets what the window would offer.
    is_default = not (stored or preset or "learners" in options) and any(map(is_own_table, own.values()))
    is_suited = is_default or (preset_name == "best" and bool(tests))
    n_rows = max(len(tables[name]) for name in names)
    designs = _named_designs(options, tables[names[0]], list(tests))
    if preset and not designs and preset.plan.design != RandomSplit():
        designs = [preset.plan.design]
    is_named = bool(designs)
    designs = designs or list(earlier.designs) or [suggested_design(n_rows) if is_default else RandomSplit()]

    arms: dict[Arm, int] = {}
    seed = options.get("seed", earlier.seed)
    check_whole("The seed", seed, 0, MAX_SEED)
    for design in designs:
        # A preset's sizes and repeats are meant for random splits.
        asked = {**preset.options, **options} if preset and isinstance(design, RandomSplit) else options
        before, its_names = earlier.under(design), names
        if before.arms and not (own and (is_named or not design.test_table)):
            its_names = list(before.datasets)
        default = suggested_sizes(design, n_rows) if is_suited else (design.default_sizes, design.default_repeats)
        default = (before.train_percents, before.repeats) if before.arms else default
        arms |= _arms([tables[name] for name in its_names], design, asked, default, seed, is_new=not before.arms)
    if untested := [name for name in own if all(arm.dataset != name for arm in arms)]:
        raise PetError(f"The study tests on {designs[0].tested_on}, so {untested[0]} needs a test table too (--test).")
    if is_suited and all(design.test_table for design in (*designs, *earlier.designs)):
        arms = internal_arms(arms, suggested_design(n_rows)) | arms

    uses = list(dict.fromkeys(arm[:2] for arm in (*arms, *earlier.arms) if arm in arms or arm.design in designs))
    columns = [column_names(options.get(key), *tables.values()) for key in ("scores", "subgroups")]
    tables, lacking = give_roles(tables, uses, *columns)
    default_learners = () if stored or not designs[0].trains else PAPER_LEARNERS
    offered = PRESETS["best"] if is_default else preset
    learners = options.get("learners", offered.plan.learners if offered else default_learners or None)
    variants = () if learners is None else read_learners(learners)
    plan = Plan(arms, tuple(variant.name for variant in variants), seed)
    return Request(plan, tables, variants, notes + lacking, options.get("model"))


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
    datasets: Sequence[Dataset],
    design: Design,
    options: Mapping[str, Any],
    default: tuple[Sequence[float], int],
    seed: int,
    *,
    is_new: bool,
) -> dict[Arm, int]:
    """`default` has the sizes and the repeats for options that give none."""
    sizes, repeats = default[0], options.get("repeats", default[1])
    check_whole("The number of repeats", repeats, 1, MAX_REPEATS)
    shares = read_percents("class share", options["class_shares"]) if "class_shares" in options else ()
    if shares and design.largest_size is None:
        design, is_new = _FIXED_TEST, True
    if "train_sizes" in options:
        sizes = read_percents("training size", options["train_sizes"], or_all=True)
    elif shares and is_new:
        prepared = (with_role(data, *design.splits_by) if design.splits_by else data for data in datasets)
        sizes = [min(supplying_size(design, Tables.of(data, design).own, shares, seed, repeats) for data in prepared)]
    elif is_new:
        sizes = [size for size in sizes if size <= (design.largest_size or 100)] or [design.largest_size or 100]
    return arms_of((data.name for data in datasets), design, sizes, int(repeats), shares)
