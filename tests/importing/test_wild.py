"""Real files, against readings that were made without PET Lab."""

import numpy as np
import pandas as pd
import pytest

from petcore import PetError, load_dataset
from tests.importing.sample import findings

TELCO = "WA_Fn-UseC_-Telco-Customer-Churn.csv"
LANGUAGES = "langid.collection.test.vector.ig0.arff"
# Columns, the outcome's place, its classes, the missing cells, and what is set aside.
TRUTH = {
    "titanic.csv": (12, 1, {"0": 549, "1": 342}, 866, ["PassengerId", "Name", "Ticket", "Cabin"]),
    TELCO: (21, -1, {"No": 5174, "Yes": 1869}, 11, ["customerID"]),
    "bank-additional.csv": (21, -1, {"no": 3668, "yes": 451}, 0, []),
    "Raisin_Dataset.xlsx": (8, -1, {"Kecimen": 450, "Besni": 450}, 0, []),
    "mammographic_masses.data": (6, -1, {"0": 515, "1": 439}, 153, []),
    "crx.data": (16, -1, {"-": 383, "+": 307}, 67, []),
    "crx.names": (16, -1, {"-": 383, "+": 307}, 67, []),
    "crx.test": (16, -1, {"-": 110, "+": 90}, 23, []),
    "golf.data": (5, -1, {"Play": 9, "Don't Play": 5}, 0, []),
    "australian-sparse.arff": (15, 0, {"-1": 47, "1": 38}, 0, []),
    LANGUAGES: (16841, -1, {"EN": 1000, "FR": 1000, "SP": 1000}, 0, []),
    "chronic_kidney_disease.arff": (25, -1, {"ckd": 250, "notckd": 150}, 1012, []),
    "bezdekIris.data": (5, -1, {"Iris-setosa": 50, "Iris-versicolor": 50, "Iris-virginica": 50}, 0, []),
}


@pytest.fixture
def wild(shared):
    return shared / "data" / "wild"


@pytest.mark.parametrize("name", TRUTH)
def test_it_reads_as_it_should(wild, name):
    n_columns, place, classes, n_missing, set_aside = TRUTH[name]
    found = findings(wild / name)
    assert (found.n_rows, len(found.columns), found.classes) == (sum(classes.values()), n_columns, classes)
    assert found.target == found.columns[place].name
    assert sum(column.missing for column in found.columns) == n_missing
    assert [column.name for column in found.columns if column.use == "ignored"] == set_aside
    asked = "needs-positive" if len(classes) > 2 else "missing-codes" if name.startswith("bank") else None
    assert (found.obstacle and found.obstacle.name) == asked  # the bank's pdays is 999 for "never"


@pytest.mark.parametrize(
    ("name", "n_numeric", "n_nominal"),
    [("bank-additional.csv", 10, 10), ("crx.data", 6, 9), ("chronic_kidney_disease.arff", 11, 13)],
)
def test_kinds(wild, name, n_numeric, n_nominal):
    kinds = [feature.kind for feature in load_dataset(wild / name, use=["pdays"] * name.startswith("bank")).features]
    assert (kinds.count("numeric"), kinds.count("nominal")) == (n_numeric, n_nominal)


@pytest.mark.parametrize(("name", "separator"), [("titanic.csv", ","), (TELCO, ","), ("bank-additional.csv", ";")])
def test_every_cell_is_what_pandas_reads(wild, name, separator):
    data, frame = (
        load_dataset(wild / name, use=["pdays"] * name.startswith("bank")),
        pd.read_csv(wild / name, sep=separator, na_values=[" "]),
    )
    for feature, values in zip(data.features, data.values.T, strict=True):
        expected = frame[feature.name]
        if feature.categories:
            expected = expected.map({label: code for code, label in enumerate(feature.categories)})
        np.testing.assert_array_equal(values, expected.to_numpy(np.float32))


def test_a_file_without_a_two_class_column_parses_and_says_so(wild):
    found = findings(wild / "FilterTest.arff")
    kinds = {column.name: column.kind for column in found.columns}
    assert (found.n_rows, sum(column.missing for column in found.columns)) == (21, 6)
    assert [kinds[name] for name in ("StringAtt1", "StringAtt2", "DateAtt1")] == ["text", "text", "date"]
    with pytest.raises(PetError, match="outcome"):
        load_dataset(wild / "FilterTest.arff")
