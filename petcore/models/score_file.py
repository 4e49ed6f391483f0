"""Scoring a file of new rows with a learner trained on a whole data set."""

from pathlib import Path

from petcore.data.dataset import Dataset
from petcore.errors import PetError
from petcore.files import check_writable
from petcore.importing.new_rows import read_new_rows, write_scored
from petcore.learners.variants import parse_variant
from petcore.models.model import fit


def score_file(data: Dataset, learner: str, seed: int, new_rows: Path, out: Path, *, overwrite: bool) -> list[str]:
    """Returns a sentence on what was written, then any notes. All is checked before the training starts."""
    parse_variant(learner)
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".arff", ".petlab"):
        raise PetError(f"The scored rows are written as CSV, so {out.name} would be misnamed. End it in .csv.")
    check_writable(out, overwrite=overwrite)
    rows = read_new_rows(new_rows, data.schema)
    model = fit(learner, data, seed=seed)
    write_scored(rows, model.predict(rows.data), out, overwrite=overwrite)
    notes = (
        ["There were too few training rows to recalibrate, so the plain learner was used."] if model.fell_back else []
    )
    event = f"{data.target} is '{data.positive}'"
    result = f"Wrote {len(rows.data):,} rows to {out}, with {model.name}'s probability that {event}."
    return [result, *rows.notes, *notes]
