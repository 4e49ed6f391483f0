"""What runs on a cluster's workers.

Every release must keep `version` here under this name, so that any other release can ask for it.
"""

import threading

import petcore.version
from petcore.errors import PetError
from petcore.learners.training import Execution, new_cancel_flag
from petcore.study.execution.tasks import Task, TaskResult, run_tasks
from petcore.study.execution.warmup import warm_up
from petcore.study.splits import TablesByDesign


class _Loan:
    """A run's data. Unless the loan is renewed it ends by itself, so a client that dies leaves nothing behind."""

    def __init__(self, tables: TablesByDesign) -> None:
        self.tables, self.cancel, self.warm = tables, new_cancel_flag(), False
        self.timer: threading.Timer | None = None


_loans: dict[str, _Loan] = {}


def version() -> str:
    return petcore.version.VERSION


def require_version(found: object, wanted: str) -> None:
    if found != wanted:
        has = f"PET Lab {found}" if isinstance(found, str) else "no usable PET Lab"
        raise PetError(f"A worker of the cluster has {has}, and needs version {wanted}. Any finished fits are kept.")


def lend(run: str, tables: TablesByDesign, seconds: float) -> None:
    _loans.setdefault(run, _Loan(tables))
    renew(run, seconds)


def renew(run: str, seconds: float) -> bool:
    """False if this worker does not have the data."""
    loan = _loans.get(run)
    if loan:
        if loan.timer:
            loan.timer.cancel()
        loan.timer = threading.Timer(seconds, end, [run])
        loan.timer.daemon = True
        loan.timer.start()
    return loan is not None


def end(run: str) -> None:
    if loan := _loans.pop(run, None):
        loan.cancel[0] = 1  # stop the kernels that still work for it
        if loan.timer:
            loan.timer.cancel()


def run_batch(batch: list[Task], run: str, wanted_version: str) -> list[TaskResult] | None:
    """None if the data is gone, as after a restart, or while the client's computer slept."""
    require_version(version(), wanted_version)
    loan = _loans.get(run)
    if loan is None:
        return None
    if not loan.warm:
        warm_up()  # so that compiling is not timed as a fit
        loan.warm = True
    results = run_tasks(batch, loan.tables, Execution(loan.cancel))
    return None if loan.cancel[0] else results
