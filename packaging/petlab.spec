# Builds dist/petlab, a folder that needs no Python: pyinstaller packaging/petlab.spec
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage

here, icon = Path(SPECPATH), files("pet_resources") / "icon.svg"
icon_png = Path(workpath, "petlab.png")
icon_png.parent.mkdir(parents=True, exist_ok=True)
QImage(str(icon)).save(str(icon_png))

NEVER_IMPORTED = """PyQt5 PyQt6 PySide2 dask distributed duckdb hypothesis lightgbm mypy onnxruntime pytest
    statsmodels tkinter setuptools PIL._avif PIL._webp
    pyarrow._azurefs pyarrow._flight pyarrow._gcsfs pyarrow._hdfs pyarrow._s3fs pyarrow._substrait pyarrow.flight
    PySide6.QtNetwork PySide6.QtTest""".split()
# What the libraries' own hooks collect regardless: Arrow's cloud clients and sources, and Qt's plug-ins for devices.
NEVER_LOADED = re.compile(
    r"arrow_(python_)?(flight|s3|gcs|azure)|pyarrow/(include|src|tests)/|\.(pxd|pxi|pyx|pyi|lib)$"
    r"|PySide6/.*(translations/|egldeviceintegrations/|generic/|virtualkeyboard|qpdf|qeglfs|qlinuxfb|qvnc|qvkkhr)"
)

found = Analysis(
    [here / "frozen.py"],
    pathex=[here.parent, here.parent / "resources"],
    # Learners, topics, SQL dialects and figure formats are imported by name, which PyInstaller cannot see.
    hiddenimports=[
        *collect_submodules("petcore"),
        *collect_submodules("petgui"),
        *collect_submodules("sqlglot"),
        "pet_resources",
        "matplotlib.backends.backend_pdf",
        "matplotlib.backends.backend_svg",
    ],
    datas=collect_data_files("pet_resources") + collect_data_files("qtawesome") + copy_metadata("petlab", recursive=True),  # the licences too
    excludes=NEVER_IMPORTED,
    # numba caches only what it has the source of, and python-docx finds its templates through its own folders.
    module_collection_mode={"petcore": "py", "docx": "py"},
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
archive = PYZ(found.pure)
looks = {"exclude_binaries": True, "icon": None if sys.platform == "linux" else str(icon_png)}
COLLECT(
    EXE(archive, found.scripts, name="petgui", console=False, **looks),
    EXE(archive, found.scripts, name="petcore", console=True, **looks),
    [entry for entry in found.binaries + found.datas if not NEVER_LOADED.search(Path(entry[0]).as_posix())],
    name="petlab",
)
bundle = Path(DISTPATH, "petlab")
for source, name in ((icon, "petlab.svg"), (here / "petlab.desktop", "petlab.desktop"), (here.parent / "LICENSE", "LICENSE")):
    (bundle / name).write_bytes(source.read_bytes())

if sys.platform == "linux":
    (bundle / "petgui").unlink()  # the two programs differ only in name here
    (bundle / "petgui").hardlink_to(bundle / "petcore")
    # The libraries that a wheel brings in its `.libs` have been patched, and stripping can break those.
    libraries = [*bundle.rglob("*.so"), *bundle.rglob("*.so.*")]
    libraries = [file for file in libraries if not (file.is_symlink() or file.parent.suffix == ".libs")]
    subprocess.run(["strip", "--strip-unneeded", *libraries], check=True)
