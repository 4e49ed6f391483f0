"""What the user is told about a table, and the choices that would change it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from petcore.errors import PetError
from petcore.files import command_line
from petcore.importing.choices import COLUMN_LISTS, as_flags
from petcore.words import one_line, quoted_listing

# A question or a fault keeps the table from being used; a question only wants a choice, a fault is bad input.
# A warning or a finding bears on the results, and goes wherever they go. A note only says how the table was read.
Level = Literal["fault", "question", "warning", "finding", "note"]
_LEVELS = get_args(Level)
_MOST_OF_A_KIND = 8


@dataclass(frozen=True)
class Fix:
    label: str  # for a button
    changes: dict[str, Any]  # for `Choices.changed`


@dataclass(frozen=True)
class Notice:
    name: str  # stable, unlike the wording
    text: str
    level: Level = "note"
    fixes: tuple[Fix, ...] = ()
    flag: str = ""  # the way out on the command line, where no fix spells it out
    columns: tuple[str, ...] = ()  # what the text is about
    advice: str = ""  # follows the text: what was done about it
    public: str = ""  # the text without the cells that it quotes, for a report or a model's card

    @property
    def sentence(self) -> str:
        """The notice for a window, which offers the fixes as buttons."""
        text = f"{self.text} {self.advice}".strip()
        if not self.columns:
            return text
        return f"{'Columns' if len(self.columns) > 1 else 'Column'} {quoted_listing(self.columns)}: {text}"

    @property
    def message(self) -> str:
        """The notice with its way out as flags."""
        ways = self.flag or " or ".join(_spelled(fix) for fix in self.fixes)
        if ways and self.level == "question":
            return f"{self.sentence} Answer with {ways}."
        undo = "to undo this, " if self.level == "finding" and self.fixes else ""
        return f"{self.sentence.removesuffix('.')} ({undo}{ways})." if ways else self.sentence


def findings_in(notices: Iterable[Notice]) -> tuple[str, ...]:
    """Those that bear on the results, in words that can be shared."""
    bearing = (notice for notice in notices if notice.level in ("warning", "finding"))
    return tuple((replace(each, text=each.public, advice="") if each.public else each).sentence for each in bearing)


def refusal(notices: Iterable[Notice]) -> PetError | None:
    """The error for the first fault, or else for all the open questions."""
    obstacles = [notice for notice in gathered(notices) if notice.level in ("fault", "question")]
    if len(obstacles) > 1 and obstacles[0].level == "question":
        return PetError("\n- ".join([f"{len(obstacles)} questions are open.", *(each.message for each in obstacles)]))
    return PetError(obstacles[0].message) if obstacles else None


def gathered(notices: Iterable[Notice]) -> list[Notice]:
    """Gravest first, with one notice for all the columns of which the same is said, and only so many of a kind."""
    alike: dict[tuple[str, str], list[Notice]] = {}
    for notice in notices:
        alike.setdefault((notice.name, notice.text), []).append(notice)
    kept: list[Notice] = []
    seen: Counter[str] = Counter()
    surplus: dict[str, list[Notice]] = {}
    for same in alike.values():
        seen[same[0].name] += 1
        if seen[same[0].name] <= _MOST_OF_A_KIND or not same[0].columns:
            kept.append(_merged(same))
        else:
            surplus.setdefault(same[0].name, []).extend(same)
    for name, rest in surplus.items():
        columns = tuple(column for notice in rest for column in notice.columns)
        kept.append(Notice(name, f"likewise ({name.replace('-', ' ')}).", rest[0].level, columns=columns))
    first_seen = {name: place for place, name in enumerate(seen)}
    return sorted(kept, key=lambda notice: (_LEVELS.index(notice.level), first_seen[notice.name]))


def _merged(same: list[Notice]) -> Notice:
    fixes = []
    for versions in zip(*(notice.fixes for notice in same), strict=True):
        changes = dict(versions[0].changes)
        if any(fix.changes[key] != one for key, one in changes.items() if isinstance(one, str) for fix in versions):
            # Only one column can have such a role, and which one is for the user to say.
            own = zip(versions[:_MOST_OF_A_KIND], same, strict=False)
            fixes += [Fix(f"{fix.label}: {notice.columns[0]}", fix.changes) for fix, notice in own]
            continue
        for key, value in changes.items():
            if isinstance(value, list):
                changes[key] = list(dict.fromkeys(item for fix in versions for item in fix.changes[key]))
        fixes.append(Fix(versions[0].label, changes))
    return replace(same[0], fixes=tuple(fixes), columns=tuple(name for notice in same for name in notice.columns))


def _spelled(fix: Fix) -> str:
    def short(key: str, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if len(value) > 12:
            return ["WORD" if key == "missing" else "NAME"]
        return [",".join(value)] if key in COLUMN_LISTS and "," not in "".join(value) else value

    changes = {key: short(key, value) for key, value in fix.changes.items()}
    return one_line(command_line(as_flags(changes | ({"horizon": "T"} if "follow_up" in changes else {}))))
