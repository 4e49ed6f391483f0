"""The terms that the window uses, each in a sentence or two for a newcomer."""

import re

GLOSSARY = {
    "AUC": "The chance that a row with the outcome gets a higher probability than a row without it. "
    "0.5 is no better than guessing, and 1 is perfect.",
    "Bagging": "Growing many trees, each on a resample of the rows, and averaging their probabilities.",
    "Base rate": "The share of all rows that have the outcome.",
    "Bin": "A group of rows that were given similar probabilities.",
    "Brier score": "The mean squared gap between the probability and what happened (1 or 0). 0 is perfect.",
    "Calibration": "Whether probabilities can be taken at face value: of the rows given 70%, do 70% have the outcome?",
    "Calibration slope": "1 is ideal. Below 1 the probabilities are too extreme, and above 1 too moderate.",
    "CFT": "A confusion factor tree. It averages all of its leaves, and weighs most the one that the row reaches.",
    "Class share": "The share of training rows that have the outcome. Probabilities are corrected back afterwards.",
    "Decision curve": "The net benefit of acting on the model at each threshold, beside acting on all rows or none.",
    "External": "Tested on rows from another table, a later time or another site.",
    "Feature": "A column that the models learn from.",
    "Fit": "One learner, trained once on one set of rows and tested on others.",
    "Fold": "One of several equal parts of a table. Each is tested on in turn, after training on the others.",
    "Gap": "How much more error a model makes than the best one, on the same test rows.",
    "Held-out": "Kept out of training, so that a model can be tested on it.",
    "Internal": "Tested on rows of the same table that were kept out of training.",
    "Interval": "The range in which the true value plausibly lies. A 95% interval misses it one time in twenty.",
    "Laplace": "Laplace's correction adds one row of each outcome to every leaf, so that small leaves claim less.",
    "Leaf": "An end of a tree. All the rows that reach it get the same probability.",
    "Learner": "A method that builds a model from training rows.",
    "Learning curve": "A model's error on new rows, against the number of rows that it was trained on.",
    "Log loss": "An error that punishes confident mistakes hardest. 0 is perfect.",
    "Mean miss": "How far the probabilities are from the observed shares, on average (the ICI). 0 is ideal.",
    "Net benefit": "Cases caught per row, less the false alarms, each weighed by what the threshold says it costs.",
    "Observed/expected": "The cases that happened, divided by those that the model expected. 1 is ideal.",
    "Outcome": "The column whose probability the models estimate.",
    "Pruning": "Removing the tests of a tree that do not improve its yes/no answers.",
    "Reliability": "What happened, against what the model predicted. On the diagonal the two agree.",
    "Repeat": "The whole test done again, with the rows drawn anew. More repeats give steadier results.",
    "ROC curve": "The share of cases caught, against the share of false alarms, at every threshold.",
    "Sensitivity": "The share of the rows with the outcome that are flagged.",
    "Specificity": "The share of the rows without the outcome that are not flagged.",
    "Subgroup": "The rows that share a value of some column, such as all the women.",
    "Threshold": "The probability from which you would act on a row.",
    "Variant": "A learner with some of its settings changed.",
}
_TERMS = {term.casefold(): term for term in GLOSSARY} | {"brier": "Brier score"}
_ANY = re.compile(rf"\b({'|'.join(map(re.escape, sorted(_TERMS, key=len, reverse=True)))})s?\b", re.IGNORECASE)


def explain(text: str) -> str:
    """A line for each term in the text.

    >>> explain("Two bins")
    'Bin: A group of rows that were given similar probabilities.'
    """
    terms = dict.fromkeys(_TERMS.get(found.casefold(), "") for found in _ANY.findall(text))
    return "\n".join(f"{term}: {GLOSSARY[term]}" for term in terms if term)
