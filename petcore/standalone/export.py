"""Writing a model as a file that needs no PET Lab."""

import os
from typing import TYPE_CHECKING, NamedTuple

from petcore.errors import PetError, unknown
from petcore.files import check_writable, user_path, writing
from petcore.lazy import LazyFunction

if TYPE_CHECKING:
    from petcore.models.model import Model


class Format(NamedTuple):
    name: str
    write: LazyFunction  # from a `Handout` to the file's bytes
    most_edges: int  # in all of a model's trees


# A page at its limit takes about 200 MB of a phone's memory, and an ONNX file cannot pass 2 GB.
FORMATS = {
    ".html": Format("a web page", LazyFunction("petcore.standalone.page", "write_page"), 3_000_000),
    ".xlsx": Format("a spreadsheet", LazyFunction("petcore.standalone.sheet", "write_sheet"), 30_000),
    ".sql": Format("a query", LazyFunction("petcore.standalone.sql", "write_sql"), 500_000),
    ".onnx": Format("an ONNX file", LazyFunction("petcore.standalone.onnx_graph", "write_onnx"), 20_000_000),
}
DIALECTS = ("postgres", "sqlite", "duckdb")
_TOLERANCE = 1e-6


def why_not(model: "Model", suffix: str) -> str:
    """Why the format does not take this kind of model; "" if it does, and the model is not too large."""
    from petcore.learners.variants import find_variant
    from petcore.report.model.formula import has_formula

    variant = find_variant(model.name)
    if suffix == ".xlsx" and not (variant and has_formula(variant)):
        return (
            f"{model.name} is too large for a spreadsheet, which takes a logistic regression or a single tree. "
            "Export it as .html, .sql or .onnx."
        )
    return ""


def export_model(
    model: "Model",
    path: str | os.PathLike[str],
    *,
    dialect: str = "postgres",
    table: str = "cases",
    overwrite: bool = False,
) -> None:
    """Write the model as .html, .xlsx, .sql or .onnx, by the ending of `path`. `dialect` and `table` are for SQL."""
    from petcore.standalone.cases import check_cases
    from petcore.standalone.form import evaluate
    from petcore.standalone.handout import Handout, TooLarge
    from petcore.standalone.predictors import lower

    path = user_path(path)
    suffix, dialect = path.suffix.lower(), dialect.lower().replace("postgresql", "postgres")
    if suffix not in FORMATS:
        raise PetError(f"{path.name} does not say what to write. End its name in .html, .xlsx, .sql or .onnx.")
    if dialect not in DIALECTS:
        raise unknown("dialect", dialect, DIALECTS)
    if reason := why_not(model, suffix):
        raise PetError(reason)
    check_writable(path, overwrite=overwrite)
    form = lower(model)
    handout = Handout(model, form, check_cases(model, form))
    if not (miss := abs(evaluate(form, handout.cases.columns) - handout.cases.probabilities).max()) <= _TOLERANCE:
        raise PetError(f"{model.name} was not exported, since a check case came out wrong by {miss:.2g}.")
    chosen = FORMATS[suffix]
    try:
        if form.n_edges > chosen.most_edges:
            raise TooLarge(f"its trees have {form.n_edges:,} branches, and the limit is {chosen.most_edges:,}")
        content = chosen.write.resolve()(handout, *([dialect, table] if suffix == ".sql" else []))
    except TooLarge as error:
        least = max(form.n_edges, chosen.most_edges + 1)
        larger = [ending for ending in FORMATS if FORMATS[ending].most_edges >= least and not why_not(model, ending)]
        raise PetError(
            f"{model.name} is too large for {chosen.name}: {error}. Hand it over as "
            f"{' or '.join(larger) or 'a .petmodel file'}, or train a model with fewer trees, leaves or features."
        ) from None
    with writing(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(content)
