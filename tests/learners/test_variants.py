import pytest

from petcore import PetError, fit, load_model, run_study
from petcore.learners.registry import BUILT_IN
from petcore.learners.settings import SETTINGS
from petcore.learners.variants import find_variant, parse_variant
from petcore.report.model.card import card
from petcore.study.final_model import final_model
from petcore.study.presets import PRESETS
from tests.learners.made_up import mixed


def test_settings_join_the_defaults_and_the_text_is_the_name():
    variant = parse_variant(" rdtf [trees=100; depth = 8] ")
    assert variant.name == "RDTF[trees=100; depth = 8]"
    assert variant.settings == {"trees": 100, "depth": 8, "min_cases": 2, "recalibrate": "none"}


def test_definition_ignores_spelling_but_not_values():
    definition = parse_variant("CFT.LC.UP[confusion=0.1;recalibrate=sigmoid]").definition
    assert parse_variant("cft.lc.up[recalibrate=Sigmoid, confusion=.10]").definition == definition
    assert parse_variant("CFT.LC.UP[confusion=0.2;recalibrate=sigmoid]").definition != definition


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ShrunkTre", "Did you mean 'ShrunkTree'"),
        ("", "no learner ''"),
        (None, "A learner is given by its name"),
        ("RDTF[trees=3", "Write its settings as in"),
        ("RDTF[trees=3][depth=2]", "Write its settings as in"),
        ("C4.4[trees=3]", "C4.4 has no setting 'trees'. Its settings are min_cases, depth, recalibrate"),
        ("C4.4[min_gap=0.1]", "C4.4 has no setting 'min_gap'"),
        ("RDTF[trees=3;trees=4]", "gives the setting trees twice"),
        ("RDTF[trees]", "whole number from 1 to 10,000, not ''"),
        ("RDTF[trees=0]", "whole number from 1 to 10,000, not '0'"),
        ("RDTF[trees=2.5]", "whole number"),
        ("ShrunkTree[shrinkage=nan]", "a number from 0 to 1,000,000"),
        ("CFT.LC.UP[confusion=0,1]", "Write decimals with a point"),
        ("RDTF[recalibrate=platt]", "one of none, sigmoid, isotonic, not 'platt'"),
    ],
)
def test_a_bad_name_says_what_is_wrong(text, message):
    with pytest.raises(PetError, match=message):
        parse_variant(text)


def test_every_default_is_an_allowed_value():
    for learner in BUILT_IN.values():
        for name, value in learner.defaults.items():
            assert value is None or SETTINGS[name].parse(name, str(value)) == value


def test_every_later_learner_is_in_a_preset():
    chosen = {parse_variant(name).name for preset in ("modern", "best") for name in PRESETS[preset].plan.learners}
    assert set(BUILT_IN) - set(PRESETS["paper"].plan.learners) < chosen


def test_a_study_that_stored_a_least_gap_opens_and_continues(tmp_path, monkeypatch):
    name, path = "C4.4[min_gap=0.5]", tmp_path / "s.petlab"
    with monkeypatch.context() as as_it_was:
        as_it_was.setattr("petcore.study.options.parse_sweep", lambda text: [find_variant(text)])
        run_study([mixed(200)], path, learners=[name], train_sizes=[50], repeats=1)
    study = run_study([mixed(200)], path, learners=["C4.4"], train_sizes=[50], repeats=2)
    scores = study.scores().pivot_table("mse", "repeat", "learner")
    assert len(scores) == 2
    assert (abs(scores[name] - scores["C4.4"]) > 0).all()
    final_model(study, "made-up", name).save(tmp_path / "m.petmodel")
    model = load_model(tmp_path / "m.petmodel")
    assert model.predictor.leaves() < fit("C4.4", mixed(200)).predictor.leaves()
    assert f"{name}. The fully grown tree" in card(model).answer[0]
