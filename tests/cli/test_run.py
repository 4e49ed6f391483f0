import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from petcore import open_study, run_study
from petcore.cli import main, progress
from petcore.designs.random_split import RandomSplit
from petcore.study.execution import tasks
from tests.benchmarks.common import PETCORE
from tests.benchmarks.kills import check_killed, reported, running, wait_until

SMALL = "--learners C4.4,RDTH[trees=3,depth=2] --train-sizes 2.5,50 --repeats 2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def petcore(line):
    try:
        return main(shlex.split(line))
    except SystemExit as exit:
        return exit.code


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


def test_the_command_line_gives_pythons_scores(capsys):
    assert petcore(f"run liver --out s.petlab {SMALL} --seed 3 --test-size --jobs 2 sonar") == 0
    printed = capsys.readouterr()
    options = {"train_sizes": [2.5, 50], "repeats": 2, "seed": 3, "test_size": 20}
    scores = run_study(["liver", "sonar"], "p.petlab", learners=["C4.4", "RDTH[trees=3,depth=2]"], **options).scores()
    assert open_study("s.petlab").scores().equals(scores)
    assert "RDTH[trees=3,depth=2]" in printed.out
    assert "16 of 16 fits saved in s.petlab" in printed.err
    assert "fits saved" not in printed.out


def test_a_file_is_read_with_its_options_and_not_needed_again():
    rows = [f"{row % 7},{'yes' if row % 3 else 'no'},p{row // 4}" for row in range(40)]
    Path("mine.csv").write_text("\n".join(["dose,cured,patient", *rows]))
    assert petcore(f"run mine.csv --out s.petlab --target cured --positive yes --group patient {SMALL}") == 0
    Path("mine.csv").unlink()
    assert petcore("run --out s.petlab --repeats 3") == 0
    study = open_study("s.petlab")
    assert (study.n_finished, study.dataset("mine").positive) == (12, "yes")
    assert set(study.scores().n_train % 4) == {0}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sonar", "required: --out"),
        ("sonr --out x", "Did you mean 'sonar'"),
        ("--preset quik --out x", "Did you mean 'quick'"),
        ("sonar --out x --learners baggedC44", "Did you mean 'baggedC4.4'"),
        ("sonar --out x --learners RDTF[trees=0]", "trees must be"),
        ("sonar --out x --learners ,", "at least one learner"),
        ("sonar --out x --train-sizes 10,100", "100 is not"),
        ("sonar --out x --train-sizes ten", "'ten' is not a number"),
        ("sonar --out x --test-size 30 --train-sizes 80", "does not fit beside"),
        ("sonar --out x --repeats 0", "repeats must be"),
        ("sonar --out x --repeats two", "invalid int"),
        ("sonar --out x --rep 2", "unrecognized"),
        ("sonar --out x --seed -1", "seed must be"),
        ("sonar --out x --jobs 0", "jobs must be"),
        ("sonar --out x --scheduler ''", "not a scheduler's address"),
        ("--preset quick --out x --target y", "none was named"),
        ("--out x", "no study at x to continue"),
        ("rare.csv --out x", "needs two rows"),
        ("sonar --out rare.csv", "rare.csv is not a PET Lab study"),
        ("sonar --out no/x", "there is no folder"),
        ("sonar --out s.petlab --seed 1", "s.petlab: The study was run with seed 0"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(line, message, capsys):
    Path("rare.csv").write_text("a,y\n1,n\n2,n\n3,n\n4,y\n")
    run_study("liver", "s.petlab", learners="C4.4", train_sizes=[50], repeats=1)
    before = contents()
    assert petcore(f"run {line}") == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert contents() == before


def test_a_long_plan_is_warned_of(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LONG_SECONDS", 0)
    assert petcore(f"run liver --out s.petlab {SMALL}") == 0
    assert "This plan will take about 1 s" in capsys.readouterr().err


def test_failed_fits_are_listed_beside_the_others_results(monkeypatch, capsys):
    model = tasks.train
    monkeypatch.setattr(tasks, "train", lambda variant, rows: model(variant, rows) if variant.given else 1 / 0)
    assert petcore(f"run liver --out s.petlab {SMALL}") == 1
    printed = capsys.readouterr()
    assert "4 fits failed, such as:\n  C4.4 on liver at 2.5%, repeat 1: ZeroDivisionError" in printed.err
    assert "RDTH" in printed.out


def test_running_out_of_memory_keeps_what_was_done(monkeypatch, capsys):
    def split_or_fail(design, data, seed, repeat, *sizes, split=RandomSplit.split):
        if repeat == 20:
            raise MemoryError
        return split(design, data, seed, repeat, *sizes)

    monkeypatch.setattr(RandomSplit, "split", split_or_fail)
    assert petcore("run liver --out s.petlab --learners baggedC4.4 --jobs 1") == 1
    assert "out of memory" in capsys.readouterr().err
    assert 0 < open_study("s.petlab").n_finished <= 95


@pytest.mark.parametrize("interrupt", [False, True], ids=["kill", "ctrl-c"])
def test_an_ended_run_keeps_what_it_reported_and_continues_exactly(interrupt):
    if interrupt and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    path = Path("s.petlab")
    with running([*PETCORE, "run", "liver", "--repeats", "25", "--jobs", "1", "--out", path], path) as process:
        wait_until(process, lambda: reported(path))
        if interrupt:
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert b"run the same command to continue" in Path("s.log").read_bytes()
    assert check_killed(path, reported(path), run_study("liver", "unbroken.petlab", repeats=25)) < 1500


@pytest.mark.skipif(os.name == "nt", reason="a folder's mode does not protect it on Windows")
def test_a_read_only_study_can_be_read_and_copied_but_not_continued():
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("root ignores modes, and setpriv is not here to give that up")
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    Path("kept").mkdir()
    study = run_study("liver", "kept/s.petlab", learners="C4.4", train_sizes=[50], repeats=2)
    script = """if True:
        import pathlib, petcore, petcore.cli
        study = petcore.open_study("kept/s.petlab")
        study.file.save_copy(pathlib.Path("copy.petlab"), overwrite=False)
        print(len(study.counts("liver", "C4.4", 50.0)), len(study.dataset("liver")))
        print([petcore.cli.main(["run", "liver", "--out", out]) for out in ("kept/s.petlab", "kept/new.petlab")])
    """
    study.path.chmod(0o444)
    Path("kept").chmod(0o555)
    try:
        ended = subprocess.run([*as_user, sys.executable, "-c", script], capture_output=True, text=True)
    finally:
        Path("kept").chmod(0o755)
    assert ended.stdout == "2 345\n[2, 2]\n", ended.stderr
    assert "s.petlab is read-only. It can be viewed and exported" in ended.stderr
    assert "new.petlab cannot be written: its folder is read-only" in ended.stderr
    assert open_study("copy.petlab").scores().equals(study.scores())


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([sys.executable, *PETCORE, "inspect", "liver"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")
