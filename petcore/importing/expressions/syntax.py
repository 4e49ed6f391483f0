"""From an expression's text to its tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from petcore.errors import PetError

MOST_LETTERS, _MOST_DEPTH = 5000, 100
_KEYWORDS = ("and", "or", "not", "in", "true", "false")
_GRAMMAR = r"""
?either: both | either ("or"i | "|" | "||") both -> or
?both: negation | both ("and"i | "&" | "&&") negation -> and
?negation: comparison | ("not"i | "!") negation -> not
?comparison: sum | sum (RELATION sum)+ -> chain | sum "in"i options -> in | sum "not"i "in"i options -> not_in
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: signed | product (TIMES | OVER) signed -> arithmetic
?signed: power | MINUS signed -> negative | PLUS signed -> positive
?power: atom | atom POWER signed -> arithmetic
?atom: NUMBER -> number | TEXT -> text | "true"i -> true | "false"i -> false | QUOTED_NAME -> quoted | words -> column
     | words "(" either ("," either)* ")" -> call | "(" either ")"
options: "(" sum ("," sum)* ","? ")" | "[" sum ("," sum)* ","? "]"
words: WORD+
RELATION: "<=" | ">=" | "==" | "!=" | "<>" | "<" | ">" | "="
PLUS: "+"
MINUS: "-" | "−"
TIMES: "*"
OVER: "/"
POWER: "**" | "^"
NUMBER: /(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?/
TEXT: /'([^']|'')*'|"([^"]|"")*"/
QUOTED_NAME: /`([^`]|``)+`/
WORD: /[^\W\d][\w.]*/
%ignore /\s+/
"""
_SPELLINGS = {"=": "==", "<>": "!=", "^": "**", "−": "-"}


@dataclass(frozen=True)
class Node:
    """An operator or a function with its arguments; or a "column", "number" or "text" with its value."""

    kind: str
    arguments: tuple["Node", ...] = ()
    value: str | float = ""

    def columns(self) -> Iterator[str]:
        """The names that it reads, as they were typed."""
        if self.kind == "column":
            yield str(self.value)
        for argument in self.arguments:
            yield from argument.columns()


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    """
    >>> list(parse("blood pressure > 120 and `age (years)` in (1, 2)").columns())
    ['blood pressure', 'age (years)', 'age (years)']
    """
    from lark import UnexpectedInput

    if len(text) > MOST_LETTERS:
        raise PetError(f"An expression may have {MOST_LETTERS:,} characters, and this one has {len(text):,}.")
    try:
        return _node(_parser().parse(text), 0)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        where = "it ends too soon" if ended else f"it goes wrong at {text[error.pos_in_stream :][:20]!r}"
        raise PetError(
            f"The expression {text!r} cannot be read: {where}. Put text in 'quotes', and a column's name in "
            "`backticks` if it has signs in it."
        ) from None


def definition(text: str) -> tuple[str, str]:
    """The two sides of NAME = EXPRESSION.

    >>> definition("body mass = kg / m ** 2"), definition("`a=b`=1")
    (('body mass', 'kg / m ** 2'), ('a=b', '1'))
    """
    found = re.fullmatch(r"\s*(?:`((?:[^`]|``)+)`|([^=`]*[^=`<>!\s]))\s*=(?!=)\s*(\S.*?)\s*", text, re.DOTALL)
    if not found:
        raise PetError(f"{text!r} does not define a column. Write NAME = EXPRESSION, as in: bmi = kg / m ** 2.")
    parse(found[3])
    return (found[1] or found[2]).replace("``", "`"), found[3]


def as_name(column: str) -> str:
    """A column's name as an expression spells it.

    >>> as_name("ph.ecog"), as_name("blood pressure"), as_name("age (years)")
    ('ph.ecog', 'blood pressure', '`age (years)`')
    """
    is_plain = all(re.fullmatch(r"[^\W\d][\w.]*", word) and word.lower() not in _KEYWORDS for word in column.split(" "))
    return column if is_plain else "`" + column.replace("`", "``") + "`"


def as_text(label: str) -> str:
    return "'" + label.replace("'", "''") + "'"


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic")


def _node(tree: Any, depth: int) -> Node:
    if depth > _MOST_DEPTH:
        raise PetError(f"An expression may nest {_MOST_DEPTH} steps. Derive some of them as columns of their own.")

    def node(part: Any) -> Node:
        return _node(part, depth + 1)

    def applied(left: Any, sign: str, right: Any) -> Node:
        return Node(_SPELLINGS.get(sign, str(sign)), (node(left), node(right)))

    parts = tree.children
    match tree.data:
        case "number":
            return Node("number", value=float(parts[0]))
        case "true" | "false":
            return Node("==", (Node("number", value=1.0), Node("number", value=float(tree.data == "true"))))
        case "text" | "quoted":
            mark = parts[0][0]
            return Node("text" if tree.data == "text" else "column", value=parts[0][1:-1].replace(2 * mark, mark))
        case "column":
            return Node("column", value=" ".join(parts[0].children))
        case "call":
            return Node("call", tuple(map(node, parts[1:])), " ".join(parts[0].children).lower())
        case "positive":
            return node(parts[1])
        case "negative":
            return Node("-", (Node("number", value=0.0), node(parts[1])))
        case "arithmetic":
            return applied(*parts)
        case "chain":  # 18 <= age < 65
            links = [applied(*parts[start : start + 3]) for start in range(0, len(parts) - 2, 2)]
            return links[0] if len(links) == 1 else Node("and", tuple(links))
        case "in" | "not_in":
            among = Node("or", tuple(applied(parts[0], "==", option) for option in parts[1].children))
            return among if tree.data == "in" else Node("not", (among,))
    return Node(str(tree.data), tuple(map(node, parts)))
