"""The estimate of time left, told made-up times."""

import pytest

from petcore import load_dataset
from petcore.designs.random_split import RandomSplit
from petcore.learners.training import Execution
from petcore.learners.variants import parse_variant
from petcore.study.execution.tasks import Task
from petcore.study.execution.timing import TimeEstimate
from petcore.study.plan import Arm
from petcore.study.splits import tables_by_design

ARM = Arm("liver", RandomSplit(), 50.0)
TASKS = [Task(arm=ARM, variants=(parse_variant("C4.4"),), repeat=repeat) for repeat in range(1, 11)]


@pytest.fixture
def estimate():
    return TimeEstimate(TASKS, tables_by_design([ARM], {"liver": load_dataset("liver")}), Execution())


def test_one_finished_task_corrects_its_like(estimate):
    estimate.finish(TASKS[0], 7.0)
    assert estimate.seconds_left() == pytest.approx(9 * 7)


def test_the_clock_runs_down_during_a_task_that_is_on_time(estimate):
    estimate.finish(TASKS[0], 7.0)
    assert estimate.seconds_left([(TASKS[1:2], 3.0)]) == pytest.approx(9 * 7 - 3)


def test_an_overdue_task_corrects_its_like_before_it_ends_and_leaves_no_trace(estimate):
    first = estimate.seconds_left()
    assert first < 1
    assert 9 * 5 < estimate.seconds_left([(TASKS[:1], 5.0)]) < 10 * 10
    assert estimate.seconds_left() == first
