"""Takes the pictures of the README and the guide again, from the real window. Run this on a display, such as Xvfb's.

The table is the Rotterdam breast cancer cohort, which is read from the folder `shared` beside the checkout.
"""

import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.common import own_folders
from tests.benchmarks.window import Watch

_ROOT = Path(__file__).parents[2]
_TABLES = _ROOT.parent / "shared" / "horizon-reference"


def experiment(watch, folder):
    window, lab = watch.window, watch.window.lab
    window.go("Setup")
    learners = ("PETBlend", "C4.5P", "C4.4", "baggedC4.4")
    lab.setup.change(datasets=("wdbc", "sonar", "tic-tac-toe"), learners=learners, repeats=5)
    watch.until(lambda: lab.setup.duration)
    yield "setup"
    lab.session.run(lab.setup.draft(), folder / "Trees on three data sets.petlab")
    yield "experiment"


def own_table(watch, folder):
    from petgui.content.messages import FileVersion, SecondFile

    window, lab = watch.window, watch.window.lab
    lab.session.new()
    lab.open_file(Path(shutil.copy(_TABLES / "development.csv", folder / "rotterdam.csv")))
    labels = {"age": "Age", "meno": "Past menopause", "size": "Tumour size", "grade3": "Grade 3"}
    labels |= {"nodes": "Positive nodes", "pgr": "PR level", "er": "ER level", "hormon": "Hormone therapy"}
    watch.settle()
    lab.table.change({"target": "status", "follow_up": "time", "horizon": 1826, "unit": ["time=days"]})
    lab.table.change({"label": [*map("=".join, labels.items())], "event": "relapse within 5 years"})
    watch.until(lambda: lab.setup.duration)
    yield "data"
    lab.session.run(lab.setup.draft(), folder / "Relapse in five years.petlab")
    yield "window"
    window.go("Validate")
    test = Path(shutil.copy(_TABLES / "validation.csv", folder / "gbsg.csv"))
    lab.read_test_table(SecondFile(FileVersion.of(test)), runs=True)
    yield "validate"
    window.go("Use")
    yield "use"


def main():
    with tempfile.TemporaryDirectory() as scratch, own_folders(scratch):
        watch, folder = Watch(), Path(scratch, "Studies")
        folder.mkdir()
        watch.window.set_theme("light")
        watch.window.resize(1440, 900)
        for scene in (experiment, own_table):
            for name in scene(watch, folder):
                watch.settle()
                watch.window.news.hide()
                watch.window.grab().save(str(_ROOT / "docs" / f"{name}.png"))
        watch.close()


if __name__ == "__main__":
    main()
