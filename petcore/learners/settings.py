"""The settings that learners take."""

from dataclasses import dataclass

from petcore.errors import PetError

Value = int | float | str | None


@dataclass(frozen=True)
class Setting:
    label: str
    description: str
    kind: type  # int, float or str
    low: float = 0
    high: float = 0
    words: tuple[str, ...] = ()  # what a str may be

    def parse(self, name: str, text: str) -> Value:
        if self.kind is str:
            if text.lower() not in self.words:
                raise PetError(f"The setting {name} must be one of {', '.join(self.words)}, not '{text}'.")
            return text.lower()
        try:
            value = self.kind(text)
        except ValueError:
            value = None
        if value is None or not self.low <= value <= self.high:
            number = "a whole number" if self.kind is int else "a number"
            raise PetError(f"The setting {name} must be {number} from {self.low:,} to {self.high:,}, not '{text}'.")
        return value


SETTINGS = {
    "confusion": Setting("Confusion factor", "The weight that a row keeps past each test that it fails.", float, 0, 1),
    "trees": Setting("Trees", "How many trees are combined. More are steadier, and slower.", int, 1, 10_000),
    "depth": Setting("Depth limit", "The most tests on a path from the root to a leaf.", int, 1, 100_000),
    "min_cases": Setting(
        "Minimum cases",
        "The rows that two branches of a test must each get; in a random tree, that a node needs to split.",
        int,
        1,
        1_000_000,
    ),
    "confidence": Setting("Pruning confidence", "Lower values prune harder.", float, 0.001, 0.999),
    "shrinkage": Setting("Shrinkage", "A step below a node with this many rows counts half.", float, 0, 1_000_000),
    "leak": Setting("Leak", "A node of n rows leaks the share leak / (leak + n^0.75).", float, 0, 1_000_000),
    "blend": Setting(
        "Blend",
        "Whether a linear model gets a say beside the trees, as far as it earns one.",
        str,
        words=("linear", "none"),
    ),
    "leaves": Setting("Leaf limit", "Cuts the tree back to the best one with this many rules.", int, 2, 50),
    "knots": Setting("Spline knots", "Lets each number's effect bend, as a restricted cubic spline.", int, 3, 7),
    "penalty": Setting(
        "Penalty",
        "A ridge that fades as events grow many (auto), one chosen by cross-validation (cv), or none.",
        str,
        words=("auto", "cv", "none"),
    ),
    "recalibrate": Setting(
        "Recalibration",
        "Corrects the probabilities by five-fold cross-validation within the training rows.",
        str,
        words=("none", "sigmoid", "isotonic"),
    ),
}
# Studies and models of release 2.0.0 may also name a setting that is no longer offered.
STORED_SETTINGS = SETTINGS | {"min_gap": Setting("Minimum gap", "No cut parts values this close.", float, 0, 1_000_000)}
