"""Which column is the outcome, and which of its rows are positive."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from petcore.data.cells import distinct, recoded
from petcore.data.schema import ByHorizon, Feature, Outcome
from petcore.importing.choices import Choices
from petcore.importing.column_names import words_of
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.names import COVARIATE, DURATION, EVENT, NO_OUTCOME, event_among, means_unknown
from petcore.importing.labels import Lookup, fold, number_in
from petcore.importing.notices import Fix, Level, Notice
from petcore.importing.raw_table import RawTable
from petcore.words import counted, joined, quoted, quoted_listing

MOST_CLASSES = 20  # a column of numbers with more values than this takes a threshold

_PLAIN_NAMES = {"target", "label", "outcome", "survived", "churn", "churned", "attrition", "exited", "diagnosis"}
_LIKELY_NAMES = _PLAIN_NAMES | {
    *("class", "y", "response", "result", "status", "default", "defaulted", "fraud", "spam", "died", "death", "dead"),
    *("disease", "approved", "converted", "purchased", "clicked", "admit", "admitted", "readmitted", "success"),
    *("passed", "failure", "event", "survival", "malignant", "species"),
}
_POSSIBLE_NAMES = {"survive", "resp", "rel", "arrest", "released", "readmit", "case"}


@dataclass(frozen=True, eq=False)
class ReadOutcome:
    classes: dict[str, int] = field(default_factory=dict)  # rows per label
    positive: str | None = None
    negative: str = ""
    codes: np.ndarray | None = None  # each row's place in `classes`, or NaN; None while a question or fault is open
    notices: tuple[Notice, ...] = ()
    rule: Outcome | None = None


def guess_target(columns: Sequence[Column], choices: Choices) -> tuple[str | None, list[Notice]]:
    """`columns` are those that could be the outcome, in the table's order."""
    # Saying what to do with the follow-up must not change the guess.
    names = [*choices.ignore, *(column.name for column in columns)]
    has_time = choices.follow_up or any(DURATION.fullmatch(words_of(name)) for name in names)
    if has_time and (events := [c for c in columns if c.name.casefold() == "status" and _class_counts(c).size > 1]):
        # In a table of survival times the status is the outcome, unless the last column is named as one.
        columns = columns if is_binary(columns[-1]) and _name_score(columns[-1]) else events
    columns = [column for column in columns if not NO_OUTCOME.fullmatch(words_of(column.name))] or columns
    binary = [column for column in columns if is_binary(column)]
    last = columns[-1] if columns else None
    best = max((column for column in binary[::-1] if _name_score(column)), key=_name_score, default=None)
    rivals = [column for column in columns if _name_score(column) >= 2 and _class_counts(column).size > 1]
    is_outnamed = last and best and _name_score(best) > _name_score(last) + 1
    if last in binary and ((_name_score(last) and not is_outnamed) or not rivals):
        # Tables from R tend to begin with the outcome, and a table that ends in a series does not end with it.
        leading = [column for column in columns[:2] if column in binary[:-1] and not COVARIATE.fullmatch(column.name)]
        stems = [re.sub(r"\d+$", "", column.name) for column in columns[-2:]]
        ends_series = stems[1:] == stems[:1] != [re.sub(r"\d+$", "", columns[0].name)] and binary[1:]
        if _name_score(last) or not (best or ends_series or (leading and binary[:3] != list(columns[:3]))):
            return last.name, []
        return None, [which_outcome([*filter(None, [best]), *leading, last, *binary])]
    if last and _class_counts(last).size and _name_score(last) > (_name_score(best) if best else 0):
        return last.name, []
    is_clear = best and (_name_score(best) == 3 or best is columns[0] or last not in binary)
    if best and is_clear and _name_score(best) >= max(map(_name_score, rivals), default=0):
        text = f"{quoted(best.name)} was taken as the outcome, because of its name."
        return best.name, [Notice("outcome-guessed", text, flag="--target COLUMN")]
    if last and last.kind != "date" and not rivals:
        sizes = np.sort(_class_counts(last))
        nearly_binary = sizes.size and sizes[-2:].sum() >= 0.9 * sizes.sum()  # one class, or two and some typos
        if (nearly_binary and not binary) or (last.kind == "nominal" and not binary):
            return last.name, []
    if len(rivals) == 1 and not binary:
        return rivals[0].name, []
    if len(binary) == 1 and not rivals:
        text = f"{quoted(binary[0].name)} was taken as the outcome, since no other column has two values."
        return binary[0].name, [Notice("outcome-guessed", text, "finding", flag="--target COLUMN")]
    return None, [which_outcome([*rivals, *binary[::-1]])]


def which_outcome(candidates: Sequence[Column]) -> Notice:
    names = list(dict.fromkeys(column.name for column in candidates))
    text = "No column has two classes. Choose the outcome, and then a class or a threshold."
    text = f"Which column is the outcome? It could be {quoted_listing(names, last='or')}." if names else text
    fixes = tuple(Fix(name, {"target": name}) for name in names[:3])
    return Notice("no-outcome", text, "question", fixes, "--target COLUMN")


def _name_score(column: Column) -> int:
    """How much the name sounds like an outcome, from 0 to 3."""
    name = column.name.casefold()
    words = re.findall(r"[a-z]+", words_of(column.name))
    if name in _LIKELY_NAMES:
        return 3 if name in _PLAIN_NAMES else 2
    is_event = EVENT.fullmatch(" ".join(words)) and "status" not in words and "stat" not in words
    return int(bool(is_event or (_LIKELY_NAMES - {"y", "status"} | _POSSIBLE_NAMES).intersection(words)))


def _class_counts(column: Column) -> np.ndarray:
    """The rows of each class; nothing for a column of measurements."""
    values = _without_missing_words(column)[0].values
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return sizes if column.kind == "nominal" or len(sizes) <= MOST_CLASSES else sizes[:0]


def is_binary(column: Column) -> bool:
    first = _without_missing_words(column)[0].values[:200]
    return len(distinct(first)) <= 2 and _class_counts(column).size == 2


def _without_missing_words(column: Column) -> tuple[Column, list[str]]:
    """Beside two classes or more, 'NA' or 'unknown' is no class. A code such as 9 may be one of many."""
    codes = [code for code, label in enumerate(column.categories[:1000]) if means_unknown(label)]
    if len(column.categories) - len(codes) > 3:
        codes = [code for code in codes if number_in(column.categories[code]) is None]
    if not codes or len(column.categories) - len(codes) < 2:
        return column, []
    values = np.where(np.isin(column.values, codes), np.nan, column.values)
    return replace(column, values=values), [column.categories[code] for code in codes]


def as_classes(column: Column) -> Column:
    """A column of numbers, with a category for each."""
    levels = distinct(column.values)
    codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(levels, column.values))
    labels = tuple(np.format_float_positional(value + 0, trim="-") for value in levels)
    return replace(column, kind="nominal", values=codes, categories=labels)


def read_outcome(table: RawTable, column: Column, choices: Choices, usual: str = "") -> ReadOutcome:
    """`column` holds the outcome as labels, or as numbers if it takes a threshold.

    `usual` is the positive class that a well-known table has always had.
    """
    notices: list[Notice] = []
    unknown: list[str] = []

    def stopped(name: str, text: str, level: Level, flag: str = "", *fixes: Fix) -> ReadOutcome:
        return ReadOutcome(
            classes, notices=(Notice(name, f"The outcome {quoted(column.name)} {text}", level, fixes, flag),)
        )

    classes: dict[str, int] = {}
    if column.n_missing == len(table):
        return stopped("no-classes", "has no values. Choose another column.", "fault", "--target COLUMN")
    if choices.threshold is not None:
        if column.kind != "numeric":
            return stopped("not-numeric", "does not hold numbers, so it takes a class, not a threshold.", "fault")
        column = cut_at(column, choices.threshold)
    elif column.kind != "nominal":
        median = float(f"{np.nanmedian(column.values):.6g}")
        fix = Fix(f"Above {median:g} (the median)", {"threshold": median})
        text = "holds numbers. Choose a threshold: rows above it are positive."
        return stopped("needs-threshold", text, "question", "--threshold NUMBER", fix)
    elif column.name not in choices.nominal:
        cleared, words = _without_missing_words(column)
        if words and not any(map(Lookup(words).get, choices.positive)) and cleared.n_missing > column.n_missing:
            text = f"In the outcome, {quoted_listing(words)} was read as not known. It can be a class instead."
            notices.append(Notice("outcome-missing-word", text, "note", (Fix("Keep", {"nominal": [column.name]}),)))
            column, unknown = cleared, words

    known = ~np.isnan(column.values)
    sizes = np.bincount(column.values[known].astype(int), minlength=len(column.categories))
    classes = {label: int(size) for label, size in zip(column.categories, sizes, strict=True) if size}

    def sized(label: str) -> str:
        first = table.place(int(np.argmax(column.values == column.categories.index(label))))
        return f"{quoted(label)} ({f'only in {first}' if classes[label] == 1 else counted(classes[label], 'row')})"

    if len(classes) == 1:
        text = f"has one class only, {quoted(next(iter(classes)))}, and two are needed."
        return stopped("one-class", text, "fault", "--target COLUMN" if choices.threshold is None else "--threshold")
    by_code, lookup = dict(zip(column.codes, column.categories, strict=False)), Lookup(classes)
    fixes = [Fix(label, {"positive": label}) for label in classes if len(classes) <= 4 and classes[label] > 1]
    shown = joined([sized(label) for label in list(classes)[:6]], len(classes))
    competing = _labels_called(choices.competing, column.name, lookup, by_code)
    rest = [label for label in classes if label not in competing]
    all_classes = choices.all_classes and len(classes) > 2
    if all_classes and len(classes) > MOST_CLASSES:
        return stopped("many-classes", f"has {len(classes):,} classes, and the limit is {MOST_CLASSES}.", "fault")
    if choices.positive:
        positives = _labels_called(choices.positive, column.name, lookup, by_code)
    elif all_classes:  # the class that a view shows first
        positives = [min(classes, key=lambda label: (classes[label] < 2, classes[label]))]
    elif choices.threshold is not None or usual in classes:
        positives = [usual if usual in classes else column.categories[1]]
    elif len(competing) == len(classes) - 2 > 0 and (event := event_among(*rest)):
        positives = [event]
    elif len(classes) > 2:
        text = f"has {len(classes):,} classes: {shown}. Set one or more against the rest, or keep them all."
        fixes.append(Fix("All classes", {"all_classes": True}))
        return stopped("needs-positive", text, "question", "--positive LABEL or --all-classes", *fixes)
    elif event := event_among(*classes, column=column.name):
        positives = [event]
    elif all(number_in(label) is not None for label in classes):
        text = f"has the codes {shown}, which do not say which is the event. Choose it."
        return stopped("needs-positive", text, "question", "", *fixes)
    else:  # the rarer class. Every result names the positive class, so a poor guess misleads no one
        positives = [
            min(sorted(classes, key=lambda label: (fold(label), label), reverse=True), key=classes.__getitem__)
        ]

    others = [label for label in classes if label not in positives]
    if not others:
        return stopped("one-class", "would have no negative class. Leave one out of --positive.", "fault")
    for side in (positives, others):
        if sum(classes[label] for label in side) < 2:
            text = f"has the class {sized(side[0])}. A class needs two rows: one to train on and one to test."
            return stopped("class-of-one", text, "fault")
    positive = " or ".join(positives)
    if others[1:] and not (all_classes or competing):
        text = f"{quoted_listing(positives, last='or')} is set against the rest: {quoted_listing(others)}."
        notices.append(Notice("one-against-rest", text))
    codes = recoded(column.values, np.cumsum(sizes > 0) - 1)
    code_of = dict(zip(column.categories, column.codes, strict=False))
    as_read = Feature(column.name, "nominal", tuple(classes), codes=tuple(code_of[c] for c in classes if code_of))
    unknown += [code_of[label] for label in unknown if label in code_of]
    rule = Outcome(as_read, tuple(positives), tuple(unknown), choices.threshold, all_classes=all_classes)
    if choices.follow_up and choices.horizon is not None:
        if set(competing) & set(positives):
            return stopped("competing", "cannot have one label as both the event and a competing one.", "fault")
        rule = replace(rule, by_horizon=ByHorizon(choices.follow_up, choices.horizon, tuple(competing)))
    negative = others[0] if not others[1:] else "other" if positives[1:] else f"not {positive}"
    return ReadOutcome(classes, positive, negative, codes, tuple(notices), rule)


def _labels_called(typed: Sequence[str], column: str, labels: Lookup, by_code: dict[str, str]) -> list[str]:
    wanted = (labels.get(label) or by_code.get(fold(label), label) for label in typed)
    return list(dict.fromkeys(labels.find(f"class of {quoted(column)} called", label) for label in wanted))


def cut_at(column: Column, threshold: float) -> Column:
    # Both in one precision, or a stored 0.1 would lie above a threshold of 0.1.
    above = column.values > column.values.dtype.type(threshold)
    values = np.where(np.isnan(column.values), np.nan, above)
    return Column(column.name, "nominal", values, (f"<= {threshold:.12g}", f"> {threshold:.12g}"))
