"""Running tasks on a dask.distributed cluster.

Dask's client lives on an event loop in a thread of its own, so that Stop can cut any wait short.
"""

import asyncio
import time
import uuid
from collections.abc import Coroutine, Iterator, Mapping
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any

import numpy as np

from petcore.data.dataset import Dataset
from petcore.errors import Cancelled, PetError
from petcore.study.execution.runner import WorkerFactory, Workers
from petcore.study.execution.tasks import Task, TaskResult
from petcore.version import VERSION

try:
    import distributed
except ImportError as error:
    raise PetError("Running on a cluster needs Dask. Install PET Lab with its `cluster` extra.") from error

from petcore.study import cluster_worker

SCHEDULER_TIMEOUT = 10.0  # seconds
WORKER_TIMEOUT = 30.0  # seconds without any worker; long enough for one to restart
_KEPT = "Any finished fits are kept."


def on_cluster(address: str) -> WorkerFactory:
    @contextmanager
    def open_workers(datasets: Mapping[str, Dataset], cancel: np.ndarray) -> Iterator[Workers]:
        session = _Session(address)
        with _event_loop() as loop:

            def start(work: Coroutine[Any, Any, Any]) -> "Future[Any]":
                return asyncio.run_coroutine_threadsafe(work, loop)

            def count() -> int:
                if watching.done():
                    watching.result()
                return max(1, session.n_threads)

            try:
                _await(start(session.open(datasets)), cancel)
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

    def __init__(self, address: str) -> None:
        self.n_threads = 0
        self._address = address
        self._data_name = f"petlab-{uuid.uuid4().hex}"
        self._client: Any = None

    async def open(self, datasets: Mapping[str, Dataset]) -> None:
        await self._connect()
        with self._explaining():
            await self._count_threads()
            versions = await self._client.run(cluster_worker.version, on_error="return")
            for found in versions.values():
                cluster_worker.require_version(found, VERSION)
            await self._client.register_plugin(cluster_worker.StudyData(datasets), name=self._data_name)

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

    async def _count_threads(self) -> None:
        deadline = time.monotonic() + WORKER_TIMEOUT
        while time.monotonic() < deadline:
            self.n_threads = sum((await self._client.nthreads()).values())
            if self.n_threads:
                return
            await asyncio.sleep(0.1)
        raise PetError(f"The scheduler at {self._address} has no workers. Start some with `dask worker`. {_KEPT}")

    async def watch(self) -> None:
        """Follow workers as they come and go."""
        with self._explaining():
            while True:
                await asyncio.sleep(0.5)
                await asyncio.wait_for(self._count_threads(), WORKER_TIMEOUT + SCHEDULER_TIMEOUT)

    async def run(self, batch: list[Task]) -> list[TaskResult]:
        with self._explaining():
            return await self._client.submit(cluster_worker.run_batch, batch, self._data_name, VERSION, pure=False)

    async def close(self) -> None:
        """Brief, and whatever the state: the scheduler may be gone or hung."""
        if self._client is None:
            return
        if self._client.status == "running":
            with suppress(Exception):
                await asyncio.wait_for(self._client.unregister_worker_plugin(self._data_name), 0.3)
        with suppress(Exception):
            await self._client.close(timeout=0.3)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except PetError:
            raise
        except distributed.KilledWorker as error:
            raise PetError(f"Worker after worker died on one task, most likely for lack of memory. {_KEPT}") from error
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise PetError(f"The scheduler at {self._address} was lost. {_KEPT}") from error
            raise PetError(
                f"The cluster cannot run its tasks ({type(error).__name__}). Its scheduler and workers all need "
                f"PET Lab {VERSION}, and this machine's versions of Python and Dask. {_KEPT}"
            ) from error
