"""Counts, lists and users' text, as they stand in a sentence."""

from collections.abc import Iterable, Sequence


def counted(n: int, noun: str) -> str:
    """
    >>> counted(1, "fit"), counted(21600, "fit")
    ('1 fit', '21,600 fits')
    """
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def one_line(text: str) -> str:
    """With a space in place of each line end and each other character that cannot be seen."""
    return "".join(character if character.isprintable() else " " for character in text)


def quoted(text: str) -> str:
    """A user's text within a message: short, and on one line."""
    return f"'{one_line(text[:60])}{'…' if len(text) > 60 else ''}'"


def joined(parts: Sequence[str], total: int, last: str = "and") -> str:
    """The first parts of a list of `total` as a phrase, which counts those that are left out."""
    items = [*parts, f"{total - len(parts):,} more"] if total > len(parts) else parts
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def listing(names: Iterable[str], most: int = 4, last: str = "and") -> str:
    """A phrase of at most `most` parts.

    >>> listing("ab"), listing("abcdef"), listing(["cut and bruise", "burn"], last="or")
    ('a and b', 'a, b, c and 3 more', 'cut and bruise or burn')
    """
    items = list(names)
    return joined(items if len(items) <= most else items[: most - 1], len(items), last)


def quoted_listing(texts: Sequence[str], most: int = 5, last: str = "and") -> str:
    """
    >>> quoted_listing(["a", "b", "c"]), quoted_listing(["a", "b", "c"], most=1)
    ("'a', 'b' and 'c'", "'a' and 2 more")
    """
    return joined([quoted(text) for text in texts[:most]], len(texts), last)
