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


class _Lease:
    """A run's data. Unless the lease is renewed it ends by itself, so a client that dies leaves nothing behind."""

    def __init__(self, tables: TablesByDesign) -> None:
        self.tables, self.cancel, self.warm = tables, new_cancel_flag(), False
        self.timer: threading.Timer | None = None


_leases: dict[str, _Lease] = {}


def version() -> str:
    return petcore.version.VERSION


def require_version(found: object, wanted: str) -> None:
    if found != wanted:
        has = f"PET Lab {found}" if isinstance(found, str) else "no usable PET Lab"
        raise PetError(f"A worker of the cluster has {has}, and needs version {wanted}. Any finished fits are kept.")


def start_lease(run: str, tables: TablesByDesign, seconds: float) -> None:
    _leases.setdefault(run, _Lease(tables))
    renew(run, seconds)


def renew(run: str, seconds: float) -> bool:
    """False if this worker does not have the data."""
    lease = _leases.get(run)
    if lease:
        if lease.timer:
            lease.timer.cancel()
        lease.timer = threading.Timer(seconds, end, [run])
        lease.timer.daemon = True
        lease.timer.start()
    return lease is not None


def end(run: str) -> None:
    if lease := _leases.pop(run, None):
        lease.cancel[0] = 1  # stop the kernels that still work for it
        if lease.timer:
            lease.timer.cancel()


def run_batch(batch: list[Task], run: str, wanted_version: str) -> list[TaskResult] | None:
    """None if the data is gone, as after a restart, or while the client's computer slept."""
    require_version(version(), wanted_version)
    lease = _leases.get(run)
    if lease is None:
        return None
    if not lease.warm:
        warm_up()  # so that compiling is not timed as a fit
        lease.warm = True
    results = run_tasks(batch, lease.tables, Execution(lease.cancel))
    return None if lease.cancel[0] else results
