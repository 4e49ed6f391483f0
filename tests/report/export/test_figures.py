from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from petcore.errors import PetError
from petcore.learners.registry import BUILT_IN
from petcore.report.chart import INK, Axis, Chart, Line, Panel
from petcore.report.exhibit import Exhibit, Selection
from petcore.report.export.figures import laid_out, render
from petcore.report.style import learner_style
from petcore.report.topics.registry import show

NAMES = ["=1+1", "50% & $x_{", "<b>", "$a$ _b", "Ελληνικά"]


def exhibit(names=NAMES):
    lines = [Line(np.array([0, 1]), np.array([i, i]), INK, name) for i, name in enumerate(names)]
    panel = Panel(names[0], Axis(names[0], (0, 1)), Axis("", (len(names), -1), dict(enumerate(names))), lines)
    return Exhibit(names[0], chart=Chart([panel], legend=dict.fromkeys(names, INK)))


def test_svg_holds_names_as_text():
    svg = render(exhibit([*NAMES, "bell\a"]), ["svg"], width="two-column", dpi=100)["svg"]
    texts = [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert all(texts.count(name) >= 2 for name in NAMES)  # beside its row, and in the legend


def test_pdf_embeds_real_fonts_and_png_has_the_chosen_size():
    files = render(exhibit(), ["pdf", "png"], width="one-column", dpi=100)
    assert b"/FontFile2" in files["pdf"]
    assert imread(BytesIO(files["png"])).shape[1] == pytest.approx(340, abs=1)


@pytest.mark.parametrize("width", ["one-column", "two-column"])
def test_nothing_leaves_the_page(awkward, width):
    topics = [show(awkward, name, Selection())[1] for name in ("curves", "reliability", "tree")]
    for shown in (exhibit(["W" * 90, "a long name " * 9, *NAMES]), *topics):
        with laid_out(shown, width) as figure:
            labels = [text.get_window_extent() for axes in figure.axes for text in (axes._left_title, *axes.texts)]
            for box in (figure.get_tightbbox().transformed(figure.dpi_scale_trans), *labels):
                assert all(figure.bbox.padded(0.5).contains(*corner) for corner in box.corners()), shown.title


def test_a_resolution_that_would_fill_the_memory_is_refused():
    with pytest.raises(PetError, match="resolution"):
        render(exhibit(), ["png"], width="one-column", dpi=10**6)


def test_learners_differ_without_colour_and_keep_their_looks():
    names = [*BUILT_IN, "LightGBM", "XGBoost", "CatBoost", *(f"RDTF[trees={n}]" for n in range(1, 9)), "mine", "yours"]
    styles = {name: learner_style(name, names) for name in names}
    assert len({(style.marker, style.dashes) for style in styles.values()}) == len(names)
    assert len({styles[name].colour for name in names[5:17]}) == 12
    assert all(learner_style(name, BUILT_IN) == styles[name] for name in BUILT_IN)  # whatever is added after them
