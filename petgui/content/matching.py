"""A second table that does not fit the first: everything that must be matched, so that it can be asked at once."""

import re
from collections.abc import Callable
from typing import TypeVar

from petcore.data.schema import Feature, Schema
from petcore.errors import Misfit, PetError
from petcore.importing.choices import Choices
from petcore.importing.expressions.syntax import as_name, parse
from petcore.importing.labels import Lookup
from petcore.importing.readers.formats import read_file
from petgui.content.messages import Mismatch, Option, SecondFile, Unmatched, without_flags

T = TypeVar("T")
_MOST_TRIALS, _MOST_ASKED = 6, 40


def matched(read: Callable[[SecondFile], T], second: SecondFile, schema: Schema, *, judged: bool) -> T | Mismatch:
    """What `read` gives, if the table fits. One that is `judged` needs the outcome too.

    A reading stops at its first misfit, so the table is read again without that feature, to find the next.
    """
    features, misfits, trial = {feature.name for feature in schema.features}, dict[str, Misfit](), second
    for _ in range(_MOST_TRIALS):
        try:
            found = read(trial)
        except Misfit as misfit:
            misfits |= dict.fromkeys(misfit.columns, misfit)
            if len(misfits) > _MOST_ASKED:
                raise PetError(_reason(misfit, second)) from None
            if not set(misfit.columns) <= features.difference(trial.without):
                break
            trial = trial._replace(without=trial.without + misfit.columns)
        except PetError as error:
            if misfits:
                break
            if not second.match:
                raise
            return _mismatch({}, second, schema, judged)._replace(problem=_reason(error, second))
        else:
            if not misfits:
                return found
            break
    return _mismatch(misfits, second, schema, judged)


def _mismatch(misfits: dict[str, Misfit], second: SecondFile, schema: Schema, judged: bool) -> Mismatch:
    columns, derived = read_file(second.file.path, Choices()).columns, dict(schema.recipe.derived)
    own, features = Lookup([*columns, *dict(second.match)]), {feature.name: feature for feature in schema.features}

    def lacking(name: str) -> set[str]:
        """The columns that this one rests on, and that the table does not have."""
        if own.get(name) or name not in derived:
            return set() if own.get(name) else {name}
        return {part for each in parse(derived[name]).columns() for part in ({each} if each == name else lacking(each))}

    by_horizon = schema.outcome.by_horizon
    roles = {schema.target: "the outcome"} | ({by_horizon.follow_up: "the follow-up time"} if by_horizon else {})
    # A derived outcome is asked for as a whole, since another study seldom has its parts.
    parts = {part for name in roles if judged for part in lacking(name)}
    names = [name for name in roles if judged and lacking(name)]
    names += [name for name in misfits if name in features or name not in parts]
    wanted = []
    for name in dict.fromkeys([*names, *dict(second.match), *second.without]):
        is_amiss = name in misfits and not lacking(name)
        if is_amiss:
            why = _reason(misfits[name], second)
        elif name in roles:
            why = f"It is {roles[name]}" + (f", which was derived as {derived[name]}." if name in derived else ".")
        else:
            why = "If the table has nothing like it, each probability is averaged over its values in training."
        wanted.append(
            Unmatched(name, why, _banding(features[name]) if is_amiss and name in features else "", name not in roles)
        )
    offered = [Option(name, name, ", ".join(cells.texts(slice(5)).to_pylist())) for name, cells in columns.items()]
    return Mismatch(wanted, offered)


def _reason(error: PetError, second: SecondFile) -> str:
    """Without the file's name and the command line's way out, for both of which the dialog stands."""
    words = str(error).removeprefix(f"{second.file.path}: ")
    return without_flags(re.sub(r" Say (how|which) .*", "", words, flags=re.DOTALL))


def _banding(feature: Feature) -> str:
    """The formula that puts a number into these categories, if they are bands.

    >>> _banding(Feature("size", "nominal", ("20-50", "<=20", ">50")))
    'band(size, 20, 50)'
    """
    bands = " ".join(feature.categories[code] for code in feature.shown_order)
    if not re.fullmatch(r"<=[\d.]+( [\d.]+-[\d.]+)* >[\d.]+", bands):
        return ""
    return f"band({as_name(feature.name)}, {', '.join(dict.fromkeys(re.findall(r'[0-9.]+', bands)))})"
