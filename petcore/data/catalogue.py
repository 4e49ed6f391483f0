"""The paper's data sets: what each is, whom to credit, and where to get it. Nothing here needs pandas."""

from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path

from petcore.data.dataset import Dataset, Origin
from petcore.data.packing import Description, unpack
from petcore.errors import PetError, unknown


@dataclass(frozen=True)
class Entry:
    name: str
    n_rows: int
    n_features: int
    positive: str
    n_positive: int
    credit: str
    caveat: str = ""
    access: Literal["bundled", "download", "locate"] = "bundled"
    url: str = ""  # of a set to download
    sha256: str = ""

    @property
    def origin(self) -> Origin:
        caveats = (self.caveat,) if self.caveat else ()
        return Origin(self.name, {}, self.credit, caveats, findings=caveats if self.name in _MISLEADING else ())


def _uci(people: str) -> str:
    return f"{people}; UCI Machine Learning Repository, CC BY 4.0; reformatted."


_GARVAN = _uci("R. Quinlan and the Garvan Institute")
_SPECT = _uci("K. Cios, L. Kurgan and L. Goodenday")
_MISLEADING = {"hypothyroid", "sick-euthyroid", "pima", "spectf", "liver"}  # their caveats bear on the results
_CAVEATS = {
    "adult": "UCI's training and test files are joined.",
    "mushroom": "The feature veil-type has one value only.",
    "hypothyroid": "It describes the same patients as sick-euthyroid, so the two do not count as separate evidence.",
    "sick-euthyroid": "It describes the same patients as hypothyroid, so the two do not count as separate evidence.",
    "tic-tac-toe": "The rarer class, and so the positive one, is the one labelled 'negative'.",
    "pima": "UCI withdrew this set, and no licence from its owner is known. "
    "Zeros in plas, pres, skin, insu and mass stand for missing measurements, but are read as zeros.",
    "australian": "Rebuilt from UCI's credit approval data, with categories coded and gaps filled as in Statlog.",
    "house-votes": "A missing vote is one that was neither for nor against.",
    "ionosphere": "The feature a02 has one value only.",
    "spectf": "82 rows are copies of others, so test rows turn up in training and every learner looks better than "
    "it is. spectf-267 has no copies.",
    "liver": "The outcome, selector, marked a past train/test split and is no diagnosis (McDermott and Forsyth, 2016).",
    "hepatitis": "Codes 1 and 2 are named no/yes and male/female; other copies of this set differ.",
    "spectf-267": "This is spectf without its copied rows. The paper does not use it.",
}
_ENTRIES = (
    Entry("adult", 48842, 14, ">50K", 11687, _uci("B. Becker and R. Kohavi")),
    Entry("mushroom", 8124, 22, "poisonous", 3916, _uci("J. Schlimmer")),
    Entry("spam", 4601, 57, "spam", 1813, _uci("M. Hopkins, E. Reeber, G. Forman and J. Suermondt")),
    Entry("chess", 3196, 36, "nowin", 1527, _uci("A. Shapiro and R. Holte")),
    Entry("hypothyroid", 3163, 25, "hypothyroid", 151, _GARVAN),
    Entry(
        "sick-euthyroid",
        3163,
        25,
        "sick-euthyroid",
        293,
        _GARVAN,
        access="download",
        url="https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/sick-euthyroid.data",
        sha256="6b93c0a10c6a1760d47864eb9f4592750cbfac389d9a64b9feec17f2690374c4",
    ),
    Entry("tic-tac-toe", 958, 9, "negative", 332, _uci("D. Aha")),
    Entry("pima", 768, 8, "tested_positive", 268, "NIDDK and V. Sigillito; licence unknown.", access="locate"),
    Entry("breast-wisc", 699, 9, "malignant", 241, _uci("W. Wolberg, University of Wisconsin Hospitals")),
    Entry("australian", 690, 14, "1", 307, _uci("R. Quinlan and the Statlog project")),
    Entry("wdbc", 569, 30, "malignant", 212, _uci("W. Wolberg, W. N. Street and O. Mangasarian")),
    Entry("house-votes", 435, 16, "republican", 168, _uci("J. Schlimmer and Congressional Quarterly")),
    Entry("ionosphere", 351, 34, "bad", 126, _uci("V. Sigillito, Johns Hopkins APL")),
    Entry("spectf", 349, 44, "normal", 95, _SPECT),
    Entry("liver", 345, 6, "1", 145, _uci("BUPA Medical Research and R. Forsyth")),
    Entry("spect", 267, 22, "normal", 55, _SPECT),
    Entry("sonar", 208, 60, "rock", 97, _uci("T. Sejnowski and R. P. Gorman")),
    Entry("hepatitis", 155, 19, "die", 32, _uci("G. Gong and B. Cestnik")),
    Entry("spectf-267", 267, 44, "normal", 55, _SPECT),
)
CATALOGUE: dict[str, Entry] = {entry.name: replace(entry, caveat=_CAVEATS.get(entry.name, "")) for entry in _ENTRIES}


def load_bundled(name: str) -> Dataset:
    """A set that ships with the program. Its file is one line of JSON, then the packed cells."""
    entry = _entry(name)
    if entry.access != "bundled":
        raise absent(name)
    about, cells = (files("pet_resources") / "datasets" / f"{name}.packed").read_bytes().split(b"\n", 1)
    return unpack(replace(Description.from_json(about.decode()), origin=entry.origin), cells)


def is_available(name: str) -> bool:
    """Whether the name alone is enough to load the set."""
    access = _entry(name).access
    return access == "bundled" or (access == "download" and downloaded_path(name).is_file())


def downloaded_path(name: str) -> Path:
    return user_cache_path("petlab", appauthor=False) / "datasets" / f"{name}.data"


def download(name: str) -> None:
    """Fetch a set into the user's cache, unless a sound copy is there."""
    import pooch

    entry, path = _entry(name), downloaded_path(name)
    if entry.access == "bundled":
        return
    if entry.access == "locate":
        raise absent(name)
    pooch.get_logger().setLevel("WARNING")
    way_out = "Try again later, or get the file another way and give its path."
    try:
        pooch.retrieve(entry.url, f"sha256:{entry.sha256}", path.name, path.parent, downloader=pooch.HTTPDownloader())
    except OSError as error:
        cause = error.strerror or getattr(getattr(error, "response", None), "reason", None) or "no connection"
        raise PetError(f"{name} could not be downloaded from {entry.url} ({cause}). {way_out}") from error
    except ValueError as error:
        raise PetError(f"What {entry.url} sent is not the known {name} file, so it was not kept. {way_out}") from error


def absent(name: str) -> PetError:
    """The error for a set that does not ship, saying how to get it."""
    if _entry(name).access == "download":
        return PetError(f"{name} has not been downloaded. Download it (--download), or give the path of a copy.")
    return PetError(f"{name} may not be redistributed. If you have a copy, name it {name}.arff and give its path.")


def _entry(name: str) -> Entry:
    if name not in CATALOGUE:
        raise unknown("data set", name, CATALOGUE)
    return CATALOGUE[name]
