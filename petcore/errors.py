"""The errors that are the user's to mend, as opposed to bugs."""

from collections.abc import Iterable
from difflib import get_close_matches


class PetError(ValueError):
    """Bad input or a failed save. The message names the cause and, where there is one, the way out."""


class Misfit(PetError):
    """A second table's column is absent, or is not what it was in training. `--match` or `--without` mends it."""

    def __init__(self, message: str, *columns: str) -> None:
        super().__init__(message)
        self.columns = columns


class Cancelled(Exception):
    """Work ended early because the user stopped it."""


def unknown(what: str, name: str, known: Iterable[str]) -> PetError:
    """The error for a mistyped name, suggesting the nearest known one."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return PetError(f"There is no {what} '{name}'. Did you mean '{by_folded[nearest[0]]}'?")
    names = list(by_folded.values())
    listed = ", ".join(names[:25]) + (", …" if len(names) > 25 else "")
    return PetError(f"There is no {what} '{name}'." + (f" Choose from: {listed}." if names else ""))
