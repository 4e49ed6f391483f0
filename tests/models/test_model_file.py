import hashlib
import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import petcore
from petcore import PetError, fit, load_model
from petcore.learners.registry import BUILT_IN
from petcore.learners.training import Execution
from petcore.models.drift import find_drift
from tests.learners.made_up import dataset, mixed

TRAIN = mixed(200)
NEW = replace(mixed(60, seed=1), values=np.vstack([mixed(58, seed=1).values, [[9, -9, -1, 4], [np.nan] * 4]]))
LEARNERS = [*BUILT_IN, "RDTF[recalibrate=sigmoid]", "LogisticRegression[recalibrate=isotonic]", "PETForest[blend=none]"]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, parts, *, sign=True):
    """With `sign` the checksum fits, so only the checks of the content stand between the file and the kernels."""
    if sign:
        digest = hashlib.sha256(parts["model.json"] + parts["arrays.bin"]).hexdigest()
        parts = parts | {"petmodel.json": json.dumps({"format": 1, "sha256": digest})}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def saved(tmp_path):
    fit("PETForest[trees=3]", TRAIN).save(tmp_path / "m.petmodel")
    return tmp_path / "m.petmodel"


def test_every_built_in_learner_gives_the_same_bits_in_a_new_process(tmp_path):
    expected = []
    for number, learner in enumerate(LEARNERS):
        model = fit(learner, TRAIN)
        model.save(tmp_path / f"{number}.petmodel")
        expected.append(model.predict(NEW))
    (tmp_path / "rows").write_bytes(pickle.dumps(NEW))
    script = f"""if True:
        import pickle, sys, numpy, petcore
        rows = pickle.load(open("rows", "rb"))
        numpy.save("found", [petcore.load_model(f"{{n}}.petmodel").predict(rows) for n in range({len(LEARNERS)})])
        assert "sklearn" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert np.load(tmp_path / "found.npy").tobytes() == np.array(expected).tobytes()


@pytest.mark.parametrize("learner", BUILT_IN)
def test_awkward_tables_round_trip(learner, tmp_path):
    gaps = np.full(40, np.nan)
    tables = [
        petcore.load_dataset("hepatitis"),
        dataset([[1, 0]], [1], [0, 2]),
        dataset(np.column_stack([gaps, gaps, np.ones(40)]), np.arange(40) % 2, [0, 3, 0]),
    ]
    for data in tables:
        model = fit(learner, data)
        model.save(tmp_path / "m.petmodel", overwrite=True)
        assert load_model(tmp_path / "m.petmodel").predict(data).tolist() == model.predict(data).tolist()


@pytest.mark.parametrize("learner", ["PETBlend", "CFT.LC.UP"])
def test_many_rows_on_several_threads_give_the_bits_of_one(learner, monkeypatch):
    monkeypatch.setattr("petcore.models.batches.all_cores", lambda: 3)
    model, rows = fit(learner, TRAIN), mixed(5000, seed=2)
    assert model.predict(rows).tolist() == model.predictor.predict(rows.values, Execution()).tolist()


def test_the_card_and_threshold_are_kept(tmp_path):
    model = replace(fit("C4.4", petcore.load_dataset("liver"), seed=7), threshold=0.167)
    model.save(tmp_path / "m.petmodel")
    again = load_model(tmp_path / "m.petmodel")
    assert (again.name, again.threshold, again.schema, again.card) == ("C4.4", 0.167, model.schema, model.card)
    assert (again.card.n_rows, again.card.n_positive, again.card.seed) == (345, 145, 7)


@pytest.mark.parametrize("learner", ["PETForest", "LogisticRegression"])
def test_no_training_row_is_in_the_file_or_a_pickle(learner, tmp_path):
    data = petcore.load_dataset("wdbc")
    model = fit(learner, data)
    model.save(tmp_path / "m.petmodel")
    content = members(tmp_path / "m.petmodel")["arrays.bin"] + pickle.dumps(model)
    assert not any(row[:10].tobytes() in content for row in data.values[::10])
    assert not any(column[:10].tobytes() in content for column in data.values.T)


def test_a_plug_in_is_refused_by_name(install, tmp_path):
    install()
    with pytest.raises(PetError, match="Bayes cannot be saved"):
        fit("Bayes", TRAIN).save(tmp_path / "m.petmodel")
    assert not (tmp_path / "m.petmodel").exists()


def test_nothing_is_replaced_unasked(saved):
    before = saved.read_bytes()
    with pytest.raises(PetError, match="already exists"):
        fit("C4.4", TRAIN).save(saved)
    assert saved.read_bytes() == before


def test_a_cut_file(saved):
    whole = saved.read_bytes()
    for size in np.linspace(50, len(whole) - 1, 20, dtype=int):
        saved.write_bytes(whole[:size])
        with pytest.raises(PetError, match="is damaged"):
            load_model(saved)


def test_a_changed_byte_is_noticed_or_harmless(saved):
    whole, expected = saved.read_bytes(), load_model(saved).predict(NEW).tolist()
    for place in [*range(60), *range(60, len(whole), 401), *range(len(whole) - 200, len(whole))]:
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        try:
            assert load_model(saved).predict(NEW).tolist() == expected
        except PetError as error:
            assert saved.name in str(error)


def test_an_edited_file(saved):
    parts = members(saved)
    parts["model.json"] = parts["model.json"].replace(b'"threshold": null', b'"threshold": 0.5')
    with pytest.raises(PetError, match="altered"):
        load_model(rewrite(saved, parts, sign=False))
    assert load_model(rewrite(saved, parts)).threshold == 0.5


def test_foreign_and_newer_files(saved, save):
    for path in (save(b""), save("a,b\n1,2\n"), rewrite(save(b"", "other.zip"), {"a": "b"}, sign=False)):
        with pytest.raises(PetError, match="is not a PET Lab model"):
            load_model(path)
    with pytest.raises(PetError, match="newer PET Lab, in format 99"):
        load_model(rewrite(saved, {"petmodel.json": '{"format": 99}'}, sign=False))


def test_an_oversized_archive_is_not_unpacked(saved):
    whole = bytearray(saved.read_bytes())
    size_at = whole.rindex(b"PK\x01\x02") + 24  # of the last member, in the directory
    whole[size_at : size_at + 4] = (1_500_000_000).to_bytes(4, "little")
    saved.write_bytes(whole)
    with pytest.raises(PetError, match="would unpack to 1,500,000,000 bytes"):
        load_model(saved)


def places(tree):
    for key, item in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(item, dict | list):
            yield from places(item)


def fuzzed(parts, random):
    """One value of the JSON, or a few bytes of the arrays, changed."""
    if random.random() < 0.5:
        arrays = bytearray(parts["arrays.bin"])
        for place in random.integers(len(arrays), size=random.integers(1, 3)):
            arrays[place] = random.choice([0, 1, 2, 63, 127, 255])
        return parts | {"arrays.bin": bytes(arrays)}
    content = json.loads(parts["model.json"])
    everywhere = list(places(content))
    holder, key = everywhere[random.integers(len(everywhere))]
    odd = [None, -1, 0, 1, 3, 2**40, 1e308, "nan", "trees", "os.system", "object", "\ud800", [], {}, [[]], True]
    if random.random() < 0.15:
        del holder[key]
    else:
        holder[key] = odd[random.integers(len(odd))]
    return parts | {"model.json": json.dumps(content).encode()}


FUZZED = [
    "CFT.LC.UP[recalibrate=isotonic]",
    "PETForest[trees=2]",
    "PETBoost[trees=3]",
    "GradientBoosting[trees=3]",
    "LogisticRegression",
]


@pytest.mark.parametrize("learner", FUZZED)
def test_a_fuzzed_file_is_refused_or_sound(learner, tmp_path, n_files=250):
    """Run it with NUMBA_BOUNDSCHECK=1 after a change to the checks."""
    path, random, n_refused = tmp_path / "m.petmodel", np.random.default_rng(0), 0
    fit(learner, TRAIN).save(path)
    parts = members(path)
    for _ in range(n_files):
        try:
            model = load_model(rewrite(path, fuzzed(parts, random)))
        except PetError:
            n_refused += 1
            continue
        probabilities = model.predict(replace(NEW, schema=model.schema))
        assert ((probabilities >= 0) & (probabilities <= 1)).all()
        assert np.isfinite(model.explainer.base)
        find_drift(model.schema, model.profile, NEW.values)
    assert 0 < n_refused < n_files
