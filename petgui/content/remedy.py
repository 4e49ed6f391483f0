"""What can be done about a model whose probabilities are off."""

from petcore.learners.variants import find_variant, variant_name
from petcore.report.topics.scope import Scope
from petgui.content.messages import Remedy

_STRAIGHT = ("too high", "too low", "too extreme", "too moderate")  # the faults that a sigmoid mends


def fault(part: Scope, model: str) -> str:
    """Such as "too extreme"; empty unless the next step for this trained model is to recalibrate it."""
    assessed = part.assessment
    is_due = model in assessed.trained and assessed.next_step(model).step == "recalibrate"
    return assessed.calibration(model).word if is_due else ""


def remedy(part: Scope, model: str) -> Remedy | None:
    if not (word := fault(part, model)) or not (variant := find_variant(model)):
        return None
    found = f"The probabilities of {model} are {word}."
    if table := part.study.plan.design.test_table:
        return Remedy(f"{found} To correct them, score {table} on Use, then press Validation › Update for these rows.")
    methods = ("sigmoid", "isotonic") if word in _STRAIGHT else ("isotonic", "sigmoid")
    names = [variant_name(variant.spec.name, variant.given | {"recalibrate": method}) for method in methods]
    tried = {each.variant.definition: name for name, each in part.study.learners.items() if each.variant}
    if variant.settings["recalibrate"] == "none" and (there := [tried[name] for name in names if name in tried]):
        return Remedy(f"{found} The study also has it recalibrated.", there[0])
    untried = [name for name in names if name not in tried]
    return Remedy(f"{found} Add {untried[0]} to the study, to see if that mends them.", untried[0]) if untried else None
