"""Giving each column its role: what the rules propose, what the user chose, and what is still to be asked."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from petcore.data.schema import Role
from petcore.importing.choices import Choices
from petcore.importing.expressions.syntax import as_name, as_text
from petcore.importing.facts import Use
from petcore.importing.guessing import leaks
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.people import keys_of, n_repeats
from petcore.importing.guessing.roles import UNNAMED_ID, Clues, Rule, propose, repeating_id
from petcore.importing.notices import Fix, Level, Notice
from petcore.importing.raw_table import RawTable
from petcore.words import counted, quoted

_OUTCOME_SOURCE = Rule("set-aside", "set aside", "set aside", lambda *_: True, "a part of the outcome")
_AS_FOLLOW_UP = " As the follow-up, it lets models predict the risk by a time that you choose."


class Assignment:
    """The role of each column. Those that are set aside are known at once, since they cannot be the outcome. The
    others are known after `settle` has been told the outcome.
    """

    def __init__(self, table: RawTable, columns: dict[str, Column], choices: Choices, trains: bool) -> None:
        self._table, self._columns, self._choices, self._trains = table, columns, choices, trains
        self._keys = cache(lambda name: keys_of(columns[name], table))
        wanted = {*choices.use, *choices.numeric, *choices.nominal, *choices.date}
        clues = Clues(table, columns)
        self._rules = {name: rule for name, c in columns.items() if name not in wanted and (rule := propose(c, clues))}
        self._chosen: dict[str, Role] = dict.fromkeys(choices.scores, "score")
        if choices.follow_up:
            self._chosen[choices.follow_up] = "follow-up"
        for name in filter(None, (choices.weights, choices.counts)):
            self._chosen[name] = "weight"
        self._target: str | None = None
        self.group = choices.group or ""
        self.asked: set[str] = set()
        self.notices: list[Notice] = []

    def candidates(self) -> list[str]:
        """The columns that could be the outcome."""
        return [name for name in self._columns if not self._is_aside(name) and name != self.group]

    def settle(self, target: str | None, labels: np.ndarray | None, made_from: set[str], is_known: bool) -> None:
        """`made_from` are the columns of a derived outcome. A bundled table `is_known`, and raises no question."""
        self._target = target
        self._rules.pop(target or "", None)
        self._rules |= dict.fromkeys(made_from - {target, *self._choices.use}, _OUTCOME_SOURCE)
        seeks_group = not (self.group or self._choices.no_group or is_known)
        if seeks_group:
            ids = [self._columns[name] for name, rule in self._rules.items() if rule.role == "person"]
            self.group = repeating_id(ids, self._keys) or ""
        if target and not is_known:
            # While the classes are in question, the rules that go by names can already ask theirs.
            clues = Clues(self._table, self._columns, target, np.zeros(len(self._table)) if labels is None else labels)
            for name, column in self._columns.items():
                if name not in (target, self.group) and name not in self._rules and (rule := propose(column, clues)):
                    self._rules[name] = rule
            if seeks_group and not self.group and (name := clues.unnamed_id or "") and name not in self._choices.use:
                if self._columns[name].kind == "text" or not self._trains or name in self._choices.ignore:
                    self.group = name  # the column could not be a feature, so there is nothing to ask
                elif name not in self._rules or self._rules[name].name == "gives-away":
                    self._rules[name] = UNNAMED_ID
            for name in self._choices.scores:
                self.notices += self._check_score(self._columns[name], clues)
        for name, rule in self._rules.items():
            if name not in (self.group, *self._chosen):
                self.notices += self._comment(name, rule)
        if self.group:
            self.notices += self._comment_on_group(self.group, labels)

    def use(self, name: str) -> Use:
        if name in (self._target, self.group):
            return "target" if name == self._target else "group"
        return "ignored" if self._is_aside(name) or not self._trains else "feature"

    def role(self, name: str) -> Role:
        use, rule = self.use(name), self._rules.get(name)
        if use in ("target", "group"):
            return "outcome" if use == "target" else "person"
        if name in self._chosen:
            return self._chosen[name]
        if use == "ignored":
            return rule.role if rule else "set aside"
        is_open = rule and (rule.action == "offer" or name in self.asked)
        return rule.role if rule and is_open else "feature"

    def roles(self) -> dict[str, Role]:
        """The id that groups the rows comes first."""
        names = dict.fromkeys([*filter(None, [self.group]), *self._columns])
        return {name: role for name in names if (role := self.role(name)) not in ("feature", "outcome")}

    def reason(self, name: str) -> str:
        """Why a column is set aside, unless it is only that the user said so."""
        return self._rules[name].what if name in self._rules else ""

    @property
    def group_keys(self) -> np.ndarray | None:
        return self._keys(self.group) if self.group else None

    def ids(self) -> Iterator[tuple[str, np.ndarray]]:
        """The keys that a test table's are compared with: the group's, or else those of the first id."""
        people = [name for name, role in self.roles().items() if role == "person"]
        if people and not self._choices.no_group:
            yield people[0], self._keys(people[0])

    def _is_aside(self, name: str) -> bool:
        by_rule = name in self._rules and self._rules[name].action == "set aside"
        return by_rule or name in self._choices.ignore or name in self._chosen

    def _comment(self, name: str, rule: Rule) -> Iterator[Notice]:
        def say(text: str, level: Level, *fixes: Fix) -> Notice:
            return Notice(rule.name, text, level, fixes, columns=(name,))

        use, ignore = Fix("Use as a feature", {"use": [name]}), Fix("Set aside", {"ignore": [name]})
        if rule.action == "set aside" and self._trains and name not in self._choices.ignore:
            yield say(f"set aside as {rule.what}.", "note", *([] if rule.name == "empty-column" else [use]))
        elif rule.action != "ask":
            return
        elif self.use(name) != "feature":
            if rule.caveat and not (rule.role in self._chosen.values() or self._choices.prevalence):
                yield say(f"set aside as {rule.what}. {rule.caveat}", "finding")
        elif name in self._choices.use:
            yield say(f"used as a feature by choice, though it looks like {rule.what}. {rule.danger}", "finding")
        else:
            self.asked.add(name)
            column = self._columns[name]
            fixes = {
                "score": [Fix("Judge as a score", {"scores": [name]})],
                "person": [Fix("Keep together", {"group": name})],
                "weight": [Fix("Sampling weights", {"weights": name})],
                "follow-up": [Fix("Follow-up time", {"follow_up": name})],
            }.get(rule.role, [])
            if rule.role == "weight" and not (column.values % 1 > 0).any():
                fixes.append(Fix("Counts of cases", {"counts": name}))
            elif rule.role == "follow-up" and (self._choices.follow_up or column.kind == "date"):
                fixes = []
            fixes += [use] if rule.role == "person" else [ignore, use]
            offer = _AS_FOLLOW_UP if "follow_up" in fixes[0].changes else ""
            yield say(f"this looks like {rule.what}. {rule.danger}{offer}", "question", *fixes)

    def _comment_on_group(self, name: str, labels: np.ndarray | None) -> Iterator[Notice]:
        keys = self._keys(name) if labels is None else self._keys(name)[~np.isnan(labels)]
        n_groups, n_alone = len(keys) - n_repeats(keys), int(np.isnan(keys).sum())
        if name == self._target:
            yield Notice("group-is-outcome", f"{quoted(name)} cannot be outcome and group.", "fault")
        elif n_groups == 1:
            text = f"All rows are in one group of {quoted(name)}, so they cannot be split. Choose another group."
            yield Notice("one-group", text, "fault", flag="--group COLUMN")
        elif not self._choices.group:
            text = (
                f"this id repeats, with {n_groups:,} values in {counted(len(keys), 'row')}. "
                "The rows of each stay on one side of every split."
            )
            fix = Fix("Treat as separate cases", {"no_group": True})
            yield Notice("repeated-identifier", text, "finding", (fix,), columns=(name,))
        if n_alone and name != self._target:
            text = f"{counted(n_alone, 'row')} without a value of {quoted(name)}: each is a group of its own."
            yield Notice("no-group-rows", text)

    def _check_score(self, score: Column, clues: Clues) -> Iterator[Notice]:
        cells, labels, about = score.values[clues.rows], clues.labels, (score.name,)
        if score.kind != "numeric" or not leaks.is_share(cells) or score.name in self._choices.use:
            return  # a marker on another scale may run either way
        if predicted := _predicted_class(cells, clues):
            (other, label), name = predicted, as_name(score.name)
            converted = f"{name} = if({as_name(other)} == {label}, {name}, 1 - {name})"
            fixes = (Fix("Convert it", {"derive": [converted]}), Fix("Judge it as it is", {"use": [score.name]}))
            text = (
                f"it is never below 0.5, and seems to be the probability of whichever class is in {quoted(other)}. "
                "Should it be converted to the probability of the positive class?"
            )
            yield Notice("score-of-predicted-class", text, "question", fixes, columns=about)
        elif leaks.runs_backwards(cells, labels):
            text = "it is lower for the positive class, so it may be the probability of the other class."
            if self._choices.positive:
                yield Notice("backward-score", text, "finding", columns=about)
            else:
                choices = tuple(Fix(label, {"positive": label}) for label in self._columns[clues.target].categories)
                flag = "" if choices else "--positive LABEL"
                yield Notice("backward-score", f"{text} Which class is it of?", "question", choices, flag, about)


def _predicted_class(cells: np.ndarray, clues: Clues) -> tuple[str, str] | None:
    """For a score of whichever class was predicted: the column with that class, and its spelling of the positive."""
    labels = clues.labels
    if not cells.min() >= 0.5:
        return None
    for other in clues.columns.values():
        sides = other.values[clues.rows]
        if len(levels := np.unique(sides)) != 2 or other.name == clues.target:
            continue
        for side in levels:
            converted = np.where(sides == side, cells, 1 - cells)
            if np.mean((converted - labels) ** 2) < min(1.1 * labels.var(), 0.8 * np.mean((cells - labels) ** 2)):
                return other.name, as_text(other.categories[int(side)]) if other.categories else f"{side:g}"
    return None
