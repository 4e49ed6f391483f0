"""Builds what is released, with the engine already compiled. Name `wheel` or `bundle` to build only that.

The kernels serve only the system, Python and numba that they were built with. Anywhere else the first launch compiles.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from petcore.jit import SHIPPED_CPU

ROOT = Path(__file__).resolve().parents[1]
KERNELS = ROOT / "resources" / "pet_resources" / "kernels"
COMMANDS = {
    "wheel": ["pip", "wheel", "--no-deps", "--wheel-dir", "dist", "."],
    "bundle": ["PyInstaller", "--noconfirm", "packaging/petlab.spec"],
}


def run(arguments: list[str], **environment: str) -> None:
    subprocess.run([sys.executable, "-m", *arguments], cwd=ROOT, env=os.environ | environment, check=True)


if __name__ == "__main__":
    commands = [COMMANDS[name] for name in sys.argv[1:] or COMMANDS]
    try:
        target = {"NUMBA_CPU_NAME": SHIPPED_CPU, "NUMBA_CPU_FEATURES": ""}
        run(["petcore.study.execution.warmup"], NUMBA_CACHE_DIR=str(KERNELS), **target)
        for command in commands:
            run(command)
    finally:
        shutil.rmtree(KERNELS, ignore_errors=True)
