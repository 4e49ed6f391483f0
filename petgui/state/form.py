"""Everything that Set-up lets the user choose, as plain data, and the draft of a study that it comes to."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from petcore.designs.design import Design
from petcore.designs.external import External
from petcore.designs.random_split import RandomSplit
from petcore.errors import PetError
from petcore.learners.variants import parse_sweep
from petcore.study.plan import Arm, Plan, arms_of
from petgui.state.draft import Draft, Source


class Sweep(NamedTuple):
    learner: str
    setting: str
    values: tuple[str, ...]

    @property
    def variants(self) -> tuple[str, ...]:
        """Raises PetError for a value that the setting does not take."""
        name = f"{self.learner}[{self.setting}={'|'.join(self.values)}]"
        return tuple(variant.name for variant in parse_sweep(name)) if self.values else ()


@dataclass(frozen=True)
class Form:
    datasets: tuple[str, ...] = ()
    learners: tuple[str, ...] = ("PETBlend", "C4.5P", "C4.4", "RDTF")
    design: Design = field(default_factory=RandomSplit)
    sizes: tuple[float, ...] = (10.0, 20.0, 40.0, 60.0, 80.0)
    repeats: int = 10
    sweep: Sweep | None = None
    shares: tuple[float, ...] = ()
    test: Source | None = None  # a table to test on, beside the design
    scores: tuple[str, ...] = ()
    subgroups: tuple[str, ...] = ()
    seed: int = 0
    jobs: int = os.cpu_count() or 1
    scheduler: str = ""

    @property
    def varies(self) -> Literal["size", "setting", "share"]:
        return "setting" if self.sweep else "share" if self.shares else "size"

    @property
    def trained(self) -> tuple[str, ...]:
        """In the order that gives them their colours."""
        return tuple(dict.fromkeys([*self.learners, *(self.sweep.variants if self.sweep else ())])) * self.design.trains

    def with_plan(self, plan: Plan) -> "Form":
        """`plan` has one design."""
        sizes, shares = plan.train_percents, plan.class_shares
        own = Form(plan.datasets, plan.learners, plan.design, sizes, plan.repeats, None, shares, seed=plan.seed)
        return replace(own, jobs=self.jobs, scheduler=self.scheduler)

    def draft(self, sources: Mapping[str, Source], stored: Plan | None) -> Draft:
        """`stored` is the open study's plan. Raises PetError, saying what to mend."""
        if not self.datasets:
            raise PetError("Choose a data set")
        if not (self.trained if self.design.trains else self.scores):
            raise PetError("Choose a learner" if self.design.trains else "Give a column the role Probabilities")
        sizes, repeats = (self.sizes, self.repeats) if self.design.trains else ((100.0,), 1)
        arms = arms_of(self.datasets, self.design, sizes, repeats, self.shares)
        if self.test and not self.design.test_table:
            arms |= self._external(External(self.test.name), stored)
        judged = {list(arms)[-1].tested: self.scores} if self.test else dict.fromkeys(self.datasets, self.scores)
        plan = Plan(arms, (*self.trained, *self.scores), self.seed, judged if self.scores else {})
        plan.check()
        chosen = tuple(sources[name] for name in self.datasets)
        return Draft(plan, chosen, self.jobs, self.scheduler, self.test, self.scores, self.subgroups)

    def _external(self, design: External, stored: Plan | None) -> Mapping[Arm, int]:
        """The study's own, if it has tested on this table; or else the same curve, up to all the rows."""
        if stored and design in stored.designs:
            return stored.under(design).arms
        sizes = [round(100 * size / max(self.sizes), 9) for size in self.sizes]
        return arms_of(self.datasets, design, sizes, min(self.repeats, 5))
