"""What a model said of each test row, the worst misses first."""

import numpy as np
import pandas as pd

from petcore.errors import PetError
from petcore.report.exhibit import Exhibit, NothingToShow, Selection, Table
from petcore.report.topics.scope import focus, scope
from petcore.study.storage.reader import Study
from petcore.words import counted


def held_out_rows(study: Study, selection: Selection) -> Exhibit:
    part = scope(study, selection)
    learner, (dataset,), (size,) = focus(part, selection), part.grid.datasets, part.grid.train_percents
    try:
        predictions = study.held_out_in_repeat(dataset, learner, size, selection.repeat)
    except PetError as error:
        raise NothingToShow(str(error)) from error
    positive = predictions.targets == 1
    table = pd.DataFrame(
        {
            "row": study.tested(dataset).row_numbers[predictions.rows],
            "outcome": np.where(positive, part.schema.positive, part.schema.negative),
            "probability": predictions.probabilities,
            "miss": np.abs(positive - predictions.probabilities),
        }
    )
    wrong = int(((table["probability"] > 0.5) != positive).sum())
    answer = f"{learner} puts all of {counted(len(table), 'test row')} on the right side of 0.5."
    if wrong:
        answer = f"{learner} puts {wrong:,} of {counted(len(table), 'test row')} on the wrong side of 0.5."
    if n_surprises := int((table["miss"] >= 0.9).sum()):
        answer += (
            f" To {n_surprises:,} of them it gives a chance of 10% or less for what happened. Those come first: they "
            "may be mislabelled, or unlike the training rows."
        )
    hints = {
        "row": "Its place among the data rows of the table that was tested on, from 1.",
        "miss": "One less the probability given to what happened.",
    }
    table = table.sort_values(["miss", "row"], ascending=[False, True], ignore_index=True)
    return Exhibit(
        f"Held-out rows of {learner}: {part.where}, repeat {selection.repeat}",
        (answer,),
        "The model saw none of these rows in training.",
        table=Table(table, {"probability": f"Probability of {part.schema.event}"}, hints),
    )
