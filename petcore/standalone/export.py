"""Writing a model as a file that needs no PET Lab."""

import os
from typing import TYPE_CHECKING

from petcore.errors import PetError, unknown
from petcore.files import check_writable, user_path, writing

if TYPE_CHECKING:
    from petcore.models.model import Model

FORMATS = {".html": "a web page", ".xlsx": "a spreadsheet", ".sql": "a query", ".onnx": "an ONNX file"}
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
    try:
        match suffix:
            case ".html":
                from petcore.standalone.page import write_page

                content = write_page(handout)
            case ".xlsx":
                from petcore.standalone.sheet import write_sheet

                content = write_sheet(handout)
            case ".sql":
                from petcore.standalone.sql import write_sql

                content = write_sql(handout, dialect, table)
            case _:
                from petcore.standalone.onnx_graph import write_onnx

                content = write_onnx(handout)
    except TooLarge as error:
        larger = {".xlsx": ".html or .onnx", ".sql": ".onnx", ".html": ".onnx"}.get(suffix, "a .petmodel file")
        raise PetError(
            f"{model.name} is too large for {FORMATS[suffix]}: {error}. Hand it over as {larger}, or train a smaller "
            "model, with fewer trees, leaves or features."
        ) from None
    with writing(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(content)
