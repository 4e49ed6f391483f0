import json
from dataclasses import fields
from inspect import signature

import pytest

from petcore import load_dataset
from petcore.cli import main
from petcore.importing.choices import Choices
from tests.importing.sample import CLEAN, N_ROWS, with_column


def test_json(save, capsys):
    path = save(with_column("patient", [f"p{row // 2}" for row in range(N_ROWS)]))
    assert main(["inspect", str(path), "--json", "--group", "patient", "--ignore", "age"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["target"], found["positive"]) == (60, "relapsed", "yes")
    assert found["classes"] == {"no": 36, "yes": 24}
    assert [tuple(column.values()) for column in found["columns"]] == [
        ("patient", "nominal", "group", 0),
        ("age", "numeric", "ignored", 0),
        ("dose", "numeric", "feature", 5),
        ("ward", "nominal", "feature", 0),
        ("seen", "date", "feature", 0),
        ("relapsed", "nominal", "target", 0),
    ]


def test_an_open_question_is_shown_with_its_flag(save, capsys):
    assert main(["inspect", str(save(CLEAN)), "--target", "age"]) == 0
    assert "--threshold" in capsys.readouterr().out.partition("To decide before a run")[2]


def test_bad_input_exits_with_one_message(save, capsys):
    path = save("")
    assert main(["inspect", str(path)]) == 2
    assert capsys.readouterr() == ("", f"petcore: {path}: The file is empty.\n")


@pytest.mark.parametrize("command", ["inspect", "run", "predict"])
def test_every_choice_is_a_flag_and_an_argument(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    flags = capsys.readouterr().out.split()
    for field in fields(Choices):
        assert f"--{field.name.replace('_', '-')}" in flags
        assert field.name in signature(load_dataset).parameters
