"""Where both programs of the bundle start. Each knows itself by its file name."""

import multiprocessing
import pkgutil
import runpy
import sys
from pathlib import Path

multiprocessing.freeze_support()  # the window's child processes start here too
READSTAT = "petcore.importing.readers.readstat_child"
if sys.argv[-2:] == ["-m", READSTAT]:  # as does the reader of SPSS, Stata and SAS files
    runpy.run_module(READSTAT, run_name="__main__")
    sys.exit()
sys.exit(pkgutil.resolve_name("petcore.cli:main" if Path(sys.executable).stem == "petcore" else "petgui.app:main")())
