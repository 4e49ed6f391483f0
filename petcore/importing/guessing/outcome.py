"""Which column is the outcome, and which of its rows are positive."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from petcore.importing.choices import Choices
from petcore.importing.guessing.columns import Column
from petcore.importing.labels import MISSING_WORDS, Lookup, fold, words_of
from petcore.importing.notices import Fix, Level, Notice, count, joined, listing, quoted
from petcore.importing.raw_table import RawTable

MOST_CLASSES = 20  # a column of numbers with more values than this takes a threshold

_PLAIN_NAMES = {"target", "label", "outcome", "survived", "churn", "churned", "attrition", "exited", "diagnosis"}
_LIKELY_NAMES = _PLAIN_NAMES | {
    *("class", "y", "response", "result", "status", "default", "defaulted", "fraud", "spam", "died", "death", "dead"),
    *("disease", "approved", "converted", "purchased", "clicked", "admit", "admitted", "readmitted", "success"),
    *("passed", "failure", "event", "survival", "malignant", "species"),
}
_NO_OUTCOME = re.compile(r"remarks?|notes?|comments?|redcap_\w+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Outcome:
    classes: dict[str, int] = field(default_factory=dict)  # rows per label
    positive: str | None = None
    negative: str = ""
    labels: np.ndarray | None = None  # 1, 0 or NaN for each row; None while a question or fault is open
    notices: tuple[Notice, ...] = ()


def guess_target(columns: Sequence[Column]) -> tuple[str | None, list[Notice]]:
    """`columns` are those that could be the outcome, in the table's order."""
    columns = [column for column in columns if not _NO_OUTCOME.fullmatch(column.name)] or columns
    binary = [column for column in columns if _is_binary(column)]
    last = columns[-1] if columns else None
    named = [column for column in binary if _fame(column)]
    best = max(named[::-1], key=_fame, default=None)
    if last in binary:
        clearly = best and not _fame(last) and (_fame(best) == 3 or (_fame(best) == 2 and best is columns[0]))
        if not clearly:
            return last.name, []
    elif last and _class_counts(last).size and _fame(last) > (_fame(best) if best else 0):
        return last.name, []
    if best:
        text = f"{quoted(best.name)} was taken as the outcome, because of its name."
        return best.name, [Notice("outcome-guessed", text, flag="--target COLUMN")]
    if last and last.kind != "date":
        sizes = np.sort(_class_counts(last))
        nearly_binary = sizes.size and sizes[-2:].sum() >= 0.9 * sizes.sum()  # one class, or two and some typos
        if nearly_binary or (last.kind == "nominal" and not binary):
            return last.name, []
    if len(binary) == 1 or (binary and binary[0] is columns[0]):
        text = f"{quoted(binary[0].name)} was taken as the outcome only because it has two values. Check that it is."
        return binary[0].name, [Notice("outcome-guessed", text, "warning", flag="--target COLUMN")]
    names = [column.name for column in binary]
    text = f"Choose the outcome: {listing(names)} have two values each." if names else "No column has two classes."
    text += "" if names else " Choose the outcome, and then a class or a threshold."
    fixes = tuple(Fix(name, {"target": name}) for name in names[:3])
    return None, [Notice("no-outcome", text, "question", fixes, "--target COLUMN")]


def _fame(column: Column) -> int:
    """How much the name sounds like an outcome, from 0 to 3."""
    name = column.name.casefold()
    words = re.findall(r"[a-z]+", words_of(column.name))
    if name in _LIKELY_NAMES:
        return 3 if name in _PLAIN_NAMES else 2
    return int(bool((_LIKELY_NAMES - {"y", "status"}).intersection(words)))


def _class_counts(column: Column) -> np.ndarray:
    """The rows of each class; nothing for a column of measurements."""
    values = _without_missing_words(column)[0].values
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return sizes if column.kind == "nominal" or len(sizes) <= MOST_CLASSES else sizes[:0]


def _is_binary(column: Column) -> bool:
    first = _without_missing_words(column)[0].values[:200]
    return len(np.unique(first[~np.isnan(first)])) <= 2 and _class_counts(column).size == 2


def _without_missing_words(column: Column) -> tuple[Column, list[str]]:
    """Beside two classes or more, 'NA' is no class. 'None' may be one."""
    codes = [
        code for code, label in enumerate(column.categories) if fold(label) in MISSING_WORDS - {"none", "nil", "-"}
    ]
    if not codes or len(column.categories) - len(codes) < 2:
        return column, []
    values = np.where(np.isin(column.values, codes), np.nan, column.values)
    return replace(column, values=values), [column.categories[code] for code in codes]


def read_outcome(table: RawTable, column: Column, choices: Choices) -> Outcome:
    """`column` holds the outcome as labels, or as numbers if it takes a threshold."""
    notices: list[Notice] = []

    def stopped(name: str, text: str, level: Level, flag: str = "", *fixes: Fix) -> Outcome:
        return Outcome(
            classes, notices=(Notice(name, f"The outcome {quoted(column.name)} {text}", level, fixes, flag),)
        )

    classes: dict[str, int] = {}
    if column.n_missing == len(table):
        return stopped("no-classes", "has no values. Choose another column.", "fault", "--target COLUMN")
    if choices.threshold is not None:
        if column.kind != "numeric":
            return stopped("not-numeric", "does not hold numbers, so it takes a class, not a threshold.", "fault")
        column = _cut(column, choices.threshold)
    elif column.kind != "nominal":
        median = float(f"{np.nanmedian(column.values):.6g}")
        fix = Fix(f"Above {median:g} (the median)", {"threshold": median})
        text = "holds numbers. Choose a threshold: rows above it are positive."
        return stopped("needs-threshold", text, "question", "--threshold NUMBER", fix)
    elif not table.declared and column.name not in choices.nominal:
        cleared, words = _without_missing_words(column)
        if words and Lookup(words).get(choices.positive or "") is None:
            column = cleared
            text = f"In the outcome, {listing(words)} was read as missing. It can be a class instead."
            notices.append(Notice("outcome-missing-word", text, "note", (Fix("Keep", {"nominal": [column.name]}),)))

    known = ~np.isnan(column.values)
    sizes = np.bincount(column.values[known].astype(int), minlength=len(column.categories))
    classes = {label: int(size) for label, size in zip(column.categories, sizes, strict=True) if size}

    def sized(label: str) -> str:
        first = table.place(int(np.argmax(column.values == column.categories.index(label))))
        return f"{quoted(label)} ({f'only in {first}' if classes[label] == 1 else count(classes[label], 'row')})"

    if len(classes) == 1:
        text = f"has one class only, {quoted(next(iter(classes)))}, and two are needed."
        return stopped("one-class", text, "fault", "--target COLUMN" if choices.threshold is None else "--threshold")
    if choices.positive is not None:
        by_code = dict(zip(column.codes, column.categories, strict=False))
        wanted = Lookup(classes).get(choices.positive) or by_code.get(fold(choices.positive), choices.positive)
        positive = Lookup(classes).find(f"class of {quoted(column.name)} called", wanted)
    elif choices.threshold is not None:
        positive = column.categories[1]
    elif len(classes) == 2:
        positive = min(sorted(classes, key=lambda label: (fold(label), label), reverse=True), key=classes.__getitem__)
    else:
        shown = joined([sized(label) for label in list(classes)[:6]], len(classes))
        text = f"has {len(classes):,} classes: {shown}. Choose one to set against the rest."
        fixes = [Fix(label, {"positive": label}) for label in classes if len(classes) <= 4 and classes[label] > 1]
        return stopped("needs-positive", text, "question", "--positive LABEL", *fixes)

    others = [label for label in classes if label != positive]
    for side in ([positive], others):
        if sum(classes[label] for label in side) < 2:
            text = f"has the class {sized(side[0])}. A class needs two rows: one to train on and one to test."
            return stopped("class-of-one", text, "fault")
    if others[1:]:
        notices.append(Notice("one-against-rest", f"{quoted(positive)} is set against the rest: {listing(others)}."))
    if not known.all():
        first = table.place(int(np.argmin(known)))
        text = f"{count(int((~known).sum()), 'row')} without an outcome left out, the first in {first}."
        notices.append(Notice("no-outcome-rows", text, "warning"))
    labels = np.where(known, column.values == column.categories.index(positive), np.nan)
    return Outcome(classes, positive, f"not {positive}" if others[1:] else others[0], labels, tuple(notices))


def _cut(column: Column, threshold: float) -> Column:
    # Both in one precision, or a stored 0.1 would lie above a threshold of 0.1.
    above = column.values > column.values.dtype.type(threshold)
    values = np.where(np.isnan(column.values), np.nan, above)
    return Column(column.name, "nominal", values, (f"<= {threshold:.12g}", f"> {threshold:.12g}"))
