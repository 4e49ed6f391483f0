"""What a study needs of a table whose rows are weighted, for sampling or for censoring."""

from petcore.data.weights import check_censoring, follow_up_of, is_weighted
from petcore.errors import PetError
from petcore.study.plan import Arm, Plan
from petcore.study.splits import Tables, TablesByDesign, draw_rows

_FEWEST_IN_A_FOLD = 10  # rows. Weights count only against others in the same fold, so with fewer they are all but lost


def check_weighting(plan: Plan, tables: TablesByDesign) -> None:
    """Raise PetError for what cannot be done with weights."""
    for (name, design), pair in tables.items():
        if not any(map(is_weighted, pair)):
            continue
        arms = [arm for arm in plan.arms if arm[:2] == (name, design)]
        if any(arm.class_share for arm in arms):
            raise PetError(f"{name}: class shares cannot be combined with weights, a prevalence or a horizon.")
        if design.evidence == "splits" and design.n_folds > max(2, most := len(pair.own) // _FEWEST_IN_A_FOLD):
            raise PetError(
                f"{name}: with weights or a horizon a fold needs {_FEWEST_IN_A_FOLD} rows, so choose at most "
                f"{max(2, most)} folds."
            )
        if design.evidence == "rows" and design.splits_by:
            _check_both_sides(max(arms, key=lambda arm: arm.train_percent), pair, plan.seed)
        for data in pair:
            check_censoring(data)


def _check_both_sides(arm: Arm, tables: Tables, seed: int) -> None:
    """The latest rows are often those that were followed for the shortest time."""
    if follow_up := follow_up_of(tables.own):
        rows = draw_rows(arm, tables, seed, 1, 1)
        for which, part in (("test", rows.test), ("training", rows.train)):
            follow_up.take(part).check(f"the {which} rows of {arm.dataset}, as it is split by time")
