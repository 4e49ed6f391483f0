"""The `petcore` command. Results go to stdout; progress, warnings and errors go to stderr."""

import argparse
import atexit
import errno
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from petcore.cli import export, inspect, predict, run, train, update, validate
from petcore.errors import PetError
from petcore.version import VERSION

_CLOSED_PIPE = errno.EINVAL if os.name == "nt" else errno.EPIPE  # as when piped into `head`


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)  # a new flag would break scripts that shorten an old one

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    # Importing and drawing make many objects that live on. Searching them for garbage took a tenth of an export's time.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe's encoding may lack ∞, or the user's own letters
    try:
        with warnings.catch_warnings(), _stopping_tidily():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            args = _parse(sys.argv[1:] if arguments is None else arguments)
            status = args.run(args) or 0
        sys.stdout.flush()
    except PetError as error:
        return _fail(2, str(error))
    except MemoryError:
        return _fail(1, "out of memory. What was saved is whole; try fewer --jobs or less data.")
    except KeyboardInterrupt as interrupt:
        return _fail(130, f"stopped. {interrupt}".strip())
    except OSError as error:
        if error.errno != _CLOSED_PIPE and not isinstance(error, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """A request to end is treated as Ctrl-C, so that no scratch file with the user's rows is left behind."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # nohup ignores one
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="petcore", description="Learning curves and reliability of probability estimation trees.")
    parser.add_argument("--version", action="version", version=f"PET Lab {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (run, validate, export, inspect, train, predict, update):
        command.add_parser(commands)
    if arguments and arguments[0] in commands.choices:  # so that files may stand before and after the options
        return commands.choices[arguments[0]].parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def _fail(status: int, message: str) -> int:
    print(f"petcore: {message}", file=sys.stderr)
    return status
