"""From a user's file to a figure."""

import io
from xml.etree import ElementTree

import pandas as pd
import pytest
from PySide6.QtWidgets import QPushButton

from petcore import load_dataset, open_study
from petcore.data.schema import OutcomeNames
from petgui.dialogs.export import EVERYTHING, ExportDialog
from petgui.importing.dialog import ImportDialog
from tests.importing.sample import CLEAN, assert_clean, with_column


def importing(user, path):
    user.window.open_file(path)
    dialog = user.dialog(ImportDialog)
    user.wait(lambda: not dialog.busy)
    return dialog


def test_six_clicks_from_launch_to_an_exported_figure(user, save, tmp_path):
    user.click(user.window.welcome.data)
    user.choose(save(CLEAN, "50% & $x_{.csv"))
    user.click(user.dialog(ImportDialog).run_button)
    user.wait(lambda: user.session.study)
    user.settle()
    user.click(user.views.export)
    export = user.dialog(ExportDialog)
    export.kinds.setCurrentRow(1)  # SVG, so that its text can be read back
    user.click(export.save)
    user.choose(tmp_path / "figure")
    user.wait(lambda: user.window.banner.label.text().startswith("Saved"))
    assert "50% & $x_{" in "".join(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    assert_clean(user.session.study.dataset("50% & $x_{"))


def test_guesses_can_be_changed_and_undone_and_are_stored(user, save):
    path = save(CLEAN)
    dialog = importing(user, path)
    user.pick(dialog.outcome.target, "ward")
    user.wait(lambda: not dialog.busy)
    assert not dialog.accept_button.isEnabled()
    user.click(next(button for button in dialog.notices.findChildren(QPushButton) if button.text() == "North"))
    user.wait(lambda: not dialog.busy)
    for typed in ("e", "se"):  # first every column with an e, which is taken back; then dose, seen and relapsed
        user.type(dialog.columns.search, typed)
        dialog.columns.view.selectAll()
        dialog.columns.role_button.menu().actions()[1].trigger()
        user.wait(lambda: not dialog.busy)
        if typed == "e":
            assert dialog.notices.notices[0].name == "no-features"
            user.click(dialog.undo_button)
            user.wait(lambda: not dialog.busy)
    user.click(dialog.accept_button)
    user.wait(lambda: user.setup.tables.uses.n_rows)
    user.setup.training.repeats.setValue(1)
    user.run()
    user.settle()
    stored = open_study(user.session.study.path).dataset("table")
    assert stored.origin.choices == {"target": "ward", "positive": "North", "ignore": ["dose", "seen", "relapsed"]}
    assert stored.fingerprint == load_dataset(path, **stored.origin.choices).fingerprint


def test_labels_are_shown_and_the_outcome_can_be_named(user, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN))
    frame.to_stata(tmp_path / "trial.dta", write_index=False, variable_labels={"dose": "Dose <b>in mg</b>"})
    dialog = importing(user, tmp_path / "trial.dta")
    user.type(dialog.columns.search, "in mg")
    assert [dialog.columns.view.model().index(0, at).data() for at in (0, 1)] == ["dose", "Dose <b>in mg</b>"]
    for key, text in {"event": "relapse in a year", "positive_name": "relapsed", "negative_name": "well"}.items():
        user.type(dialog.outcome.names[key], text)
        dialog.outcome.names[key].editingFinished.emit()  # no window has the focus off screen
    assert dialog.accept_button.isEnabled()
    with user.qtbot.waitSignal(dialog.imported, timeout=60_000) as imported:
        user.click(dialog.accept_button)
    assert imported.args[0].schema.names == OutcomeNames("relapse in a year", "relapsed", "well")


@pytest.mark.parametrize(("trains", "said"), [(True, "looks-like-score"), (False, "scores")])
def test_probabilities_are_a_danger_only_to_learning(user, save, trains, said):
    user.window.import_data(save(with_column("risk", [row / 70 for row in range(60)])), trains=trains)
    dialog = user.dialog(ImportDialog)
    user.wait(lambda: not dialog.busy)
    assert [notice.name for notice in dialog.notices.notices if notice.columns == ("risk",)] == [said]


def test_a_bad_table_is_explained_and_the_open_study_stays(user, finished, save):
    user.open(finished.path)
    dialog = importing(user, save(CLEAN + "1,2,3,4,5,6,7\n"))
    assert "line 62" in dialog.message.text().lower()
    assert not (dialog.accept_button.isEnabled() or dialog.run_button.isEnabled())
    user.click(dialog.cancel_button)
    assert user.setup.datasets.ticked() == ("house-votes", "liver")


def test_exporting_everything_replaces_nothing_and_keeps_the_choices(user, finished, tmp_path):
    (mine := tmp_path / "out" / "finished").mkdir(parents=True)
    (mine / "scores.csv").write_text("mine")
    user.open(finished.path, "threshold")
    user.type(user.views.controls.fields["threshold"].cost, "5\r")
    user.look_at("summary")
    user.window.export(EVERYTHING)
    dialog = user.dialog(ExportDialog)
    dialog.dpi.setValue(50)
    user.pick(dialog.datasets, "liver")
    user.click(dialog.save)
    user.choose(mine.parent)
    user.wait(lambda: user.window.banner.label.text().startswith("Exported"))
    (folder,) = set(mine.parent.iterdir()) - {mine}
    assert (mine / "scores.csv").read_text() == "mine"
    pd.testing.assert_frame_equal(pd.read_csv(folder / "scores.csv"), finished.scores(), rtol=1e-12)
    assert "Acting at 16.7% or more" in (folder / "report.html").read_text(encoding="utf-8")
