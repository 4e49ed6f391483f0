import shlex
import subprocess
import sys

import pytest

from petcore.study.api import run_study
from petcore.study.storage.reader import open_study


def petcore(*arguments, cwd):
    code = "import sys; from petcore.cli import main; sys.exit(main())"
    return subprocess.run([sys.executable, "-c", code, *arguments], cwd=cwd, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    design = {"learners": ["C4.4", "RDTH[trees=3;depth=2]"], "train_sizes": [12.5, 50], "seed": 7, "test_size": 25}
    run_study(["hepatitis", "liver"], folder / "s.petlab", repeats=2, **design)
    done = petcore("export", "s.petlab", "out", "--dpi", "50", "--width", "one-column", cwd=folder)
    assert done.returncode == 0
    assert all(line.startswith("Exporting: ") for line in done.stderr.splitlines())
    return folder


def test_the_reports_command_repeats_the_study(folder):
    command = shlex.split((folder / "out" / "commands.txt").read_text(encoding="utf-8"), comments=True)
    assert petcore(*command[1:], cwd=folder).returncode == 0
    assert open_study(folder / "repeated.petlab").scores().equals(open_study(folder / "s.petlab").scores())


def test_several_data_sets_get_overall_figures_and_their_own(folder):
    assert (folder / "out" / "figures" / "comparison.svg").is_file()
    assert (folder / "out" / "datasets" / "liver" / "reliability.svg").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["out"], "--overwrite"), (["new", "--dpi", "0"], "resolution"), (["new", "--dataset", "livr"], "'liver'")],
)
def test_bad_input_gets_one_message(folder, arguments, message):
    refused = petcore("export", "s.petlab", *arguments, cwd=folder)
    assert (refused.returncode, message in refused.stderr, "Traceback" in refused.stderr) == (2, True, False)
    assert not (folder / "new").exists()
