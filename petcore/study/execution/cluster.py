"""Running tasks on a dask.distributed cluster.

Dask's client lives on an event loop in a thread of its own, so that Stop can cut any wait short.
"""

import asyncio
import time
import uuid
import warnings
from collections import ChainMap
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import numpy as np

from petcore.errors import Cancelled, PetError
from petcore.study.execution.runner import WorkerFactory, Workers
from petcore.study.execution.tasks import Task, TaskResult
from petcore.study.splits import TablesByDesign
from petcore.version import VERSION

try:
    import distributed
except ImportError as error:
    raise PetError("Running on a cluster needs Dask. Install PET Lab with its `cluster` extra.") from error

from petcore.study import cluster_worker

SCHEDULER_TIMEOUT = 10.0  # seconds
WORKER_TIMEOUT = 30.0  # seconds without any worker; long enough for one to restart
ANSWER_TIMEOUT = 5.0  # seconds for a worker to answer, before the run goes on without it
LEASE = 60.0  # seconds for which workers keep the data after they last heard from us
_KEPT = "Any finished fits are kept."
_DEADLY = f"Worker after worker died on one task, most likely for lack of memory. {_KEPT}"


def on_cluster(address: str) -> WorkerFactory:
    @contextmanager
    def open_workers(tables: TablesByDesign, cancel: np.ndarray) -> Iterator[Workers]:
        session = _Session(address, tables)
        with _event_loop() as loop:

            def start(work: Coroutine[Any, Any, Any]) -> "Future[Any]":
                return asyncio.run_coroutine_threadsafe(work, loop)

            def count() -> int:
                if watching.done():
                    watching.result()
                return max(1, sum(session.ready.values()))

            try:
                _await(start(session.open()), cancel)
                watching = start(session.watch())
                yield Workers(count, lambda batch, _: start(session.run(batch)), batch_seconds=0.25)
            finally:
                start(session.close()).result()

    return open_workers


@contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def idle() -> None:
        ended = asyncio.Event()
        started.set_result((asyncio.get_running_loop(), ended))
        await ended.wait()

    thread = Thread(target=asyncio.run, args=(idle(),), name="cluster", daemon=True)
    thread.start()
    loop, ended = started.result()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(ended.set)
        thread.join()


def _await(future: "Future[None]", cancel: np.ndarray) -> None:
    try:
        while not wait([future], timeout=0.05).done:
            if cancel[0]:
                raise Cancelled
        future.result()
    finally:
        future.cancel()


class _Session:
    """One run's dealings with a scheduler."""

    def __init__(self, address: str, tables: TablesByDesign) -> None:
        self.ready: dict[str, int] = {}  # the threads of each worker that answers, and has the data
        self._address, self._tables = address, dict(tables)
        self._name = f"petlab-{uuid.uuid4().hex}"
        self._client: Any = None
        self._listed: dict[str, int] = {}  # all the workers at the last roll call
        self._next_roll_call = 0.0

    async def open(self) -> None:
        await self._connect()
        with self._explaining():
            await self._find_workers()
        if silent := self._listed.keys() - self.ready.keys():
            warnings.warn(f"Going on without workers that do not answer: {', '.join(sorted(silent))}.", stacklevel=1)

    async def _connect(self) -> None:
        try:
            distributed.comm.get_address_host_port(self._address)
            self._client = distributed.Client(
                self._address, asynchronous=True, timeout=SCHEDULER_TIMEOUT, set_as_default=False
            )
            await asyncio.wait_for(self._client, SCHEDULER_TIMEOUT)  # Dask would await a handshake for ever
        except (ValueError, TypeError) as error:
            raise PetError(f"'{self._address}' is not a scheduler's address, such as tcp://host:8786.") from error
        except Exception as error:  # whatever else listens there may answer anything
            raise PetError(
                f"No Dask scheduler answers at {self._address}. Start one with `dask scheduler`. {_KEPT}"
            ) from error

    async def _find_workers(self) -> None:
        deadline = time.monotonic() + WORKER_TIMEOUT
        while time.monotonic() < deadline:
            listed = await asyncio.wait_for(self._client.nthreads(), WORKER_TIMEOUT + SCHEDULER_TIMEOUT)
            if listed != self._listed or not self.ready or time.monotonic() > self._next_roll_call:
                await self._call_roll(listed)
            if self.ready:
                return
            await asyncio.sleep(0.1)
        if self._listed:
            raise PetError(f"The scheduler at {self._address} cannot reach its workers. Is a firewall between? {_KEPT}")
        raise PetError(f"The scheduler at {self._address} has no workers. Start some with `dask worker`. {_KEPT}")

    async def _call_roll(self, listed: dict[str, int]) -> None:
        """Renew each worker's lease of the data, and send the data to those that lack it."""
        self._listed, self._next_roll_call = listed, time.monotonic() + LEASE / 6
        versions = await self._ask_each(listed, cluster_worker.version)
        for found in versions.values():
            cluster_worker.require_version(found, VERSION)
        has_data = await self._ask_each(versions, cluster_worker.renew, self._name, LEASE)
        if lacking := [worker for worker, has in has_data.items() if has is not True]:
            lease = (self._name, self._tables, LEASE)
            answers = await self._client.run(cluster_worker.start_lease, *lease, workers=lacking, on_error="return")
            for worker, error in answers.items():
                if error and not isinstance(error, OSError):
                    raise error
                has_data[worker] = error is None
        self.ready = {worker: listed[worker] for worker, has in has_data.items() if has is True}

    async def _ask_each(self, workers: Iterable[str], function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        """The answers, or errors, of those that can be reached. Asked together, all would wait for the slowest."""

        async def ask(worker: str) -> dict[str, Any]:
            with suppress(TimeoutError):
                asking = self._client.run(function, *arguments, workers=[worker], on_error="return")
                return await asyncio.wait_for(asking, ANSWER_TIMEOUT)
            return {}

        answers = ChainMap(*await asyncio.gather(*map(ask, workers)))
        return {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}

    async def watch(self) -> None:
        """Follow workers as they come and go."""
        with self._explaining():
            while True:
                await asyncio.sleep(0.5)
                await self._find_workers()

    async def run(self, batch: list[Task]) -> list[TaskResult]:
        with self._explaining():
            for _ in range(4):
                while not self.ready:
                    await asyncio.sleep(0.1)
                workers = list(self.ready)
                sent = self._client.submit(
                    cluster_worker.run_batch, batch, self._name, VERSION, workers=workers, pure=False
                )
                answer = asyncio.ensure_future(sent)
                try:
                    while not answer.done() and self.ready.keys() & workers:
                        await asyncio.wait([answer], timeout=0.5)
                    if answer.done():
                        if (results := answer.result()) is not None:
                            return results
                        self.ready = {}  # until the next roll call has sent the data again
                finally:
                    answer.cancel()
                    sent.release()
        raise PetError(_DEADLY)

    async def close(self) -> None:
        """Brief, and whatever the state: the scheduler may be gone or hung."""
        if self._client is None:
            return
        if self._client.status == "running":
            with suppress(Exception):
                await asyncio.wait_for(self._ask_each(self._listed, cluster_worker.end, self._name), 1.0)
        with suppress(Exception):
            await self._client.close(timeout=0.3)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except PetError:
            raise
        except distributed.KilledWorker as error:
            raise PetError(_DEADLY) from error
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise PetError(f"The scheduler at {self._address} was lost. {_KEPT}") from error
            raise PetError(
                f"The cluster cannot run its tasks ({type(error).__name__}). Its scheduler and workers all need "
                f"PET Lab {VERSION}, and this machine's versions of Python and Dask. {_KEPT}"
            ) from error
