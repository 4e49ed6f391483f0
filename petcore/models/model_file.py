"""The `.petmodel` file: a zip of JSON and arrays. Opening one executes nothing, and imports nothing that it names."""

import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from petcore.data.limits import MAX_BYTES, MAX_COLUMNS
from petcore.data.schema import Schema
from petcore.errors import PetError
from petcore.files import check_writable, reporting, writing
from petcore.learners.meta.each_class import EachClass
from petcore.learners.training import Predictor
from petcore.learners.variants import parse_variant
from petcore.models.card import Card
from petcore.models.plain_data import Decoder, Encoder, NotPlainData, require
from petcore.models.profile import Profile
from petcore.models.record_types import RECORD_TYPES

SUFFIX, FORMAT = ".petmodel", 2
_HEADER, _MODEL, _ARRAYS = "petmodel.json", "model.json", "arrays.bin"
_MOST_BYTES = {_HEADER: 10_000, _MODEL: 50_000_000, _ARRAYS: MAX_BYTES}
_MOST_SHRINKING, _SMALL = 100, 100_000_000  # no real model past this size packs that much
_SIGNATURE = b"PK\x03\x04"
PARTS = {  # of a model, beside its schema
    "name": str,
    "fell_back": bool,
    "threshold": float | None,
    "card": Card,
    "profile": Profile,
    "predictor": Predictor,
}
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError)
_BAD_CONTENT = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)


def is_model_name(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Refuse now what would fail after the training."""
    if not is_model_name(path):
        raise PetError(f"A model's file ends in {SUFFIX}, and {path} does not.")
    check_writable(path, overwrite=overwrite)


def cannot_be_saved(learner: str) -> PetError:
    return PetError(
        f"{learner} cannot be saved: it is another package's code, and a model file holds only plain data. "
        "Choose a built-in learner."
    )


def check_can_be_saved(learner: str) -> None:
    if parse_variant(learner, stored=True).spec.source != "built-in":
        raise cannot_be_saved(learner)


def write_parts(parts: dict[str, Any], path: Path, *, overwrite: bool) -> None:
    check_writable(path, overwrite=overwrite)
    encoder = Encoder(RECORD_TYPES)
    try:
        content = {"schema": parts["schema"].to_json()} | {key: encoder.encode(parts[key]) for key in PARTS}
    except NotPlainData as error:
        raise cannot_be_saved(parts["name"]) from error
    members = {_MODEL: json.dumps(content, allow_nan=False).encode(), _ARRAYS: b"".join(encoder.chunks)}
    encoder.chunks.clear()
    if any(len(member) > _MOST_BYTES[name] for name, member in members.items()):
        raise PetError(f"{parts['name']} is too large to save. Give it fewer trees, or a greater min_cases.")
    _decoded(members)  # a file that could not be opened is never written
    header = json.dumps({"format": FORMAT, "sha256": _checksum(members)}).encode()
    with writing(path, overwrite=overwrite) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, member in {_HEADER: header, **members}.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, 4)


def read_parts(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The schema and the `PARTS`, each of them checked."""
    file = Path(path)
    with reporting(file, "read"):
        if not file.is_file():
            raise PetError(f"{path} is a folder, not a model." if file.is_dir() else f"There is no model at {path}.")
        with file.open("rb") as stream:
            start = stream.read(30 + len(_HEADER))
    try:
        with zipfile.ZipFile(file) as archive:
            if _HEADER not in archive.namelist() and not start.endswith(_HEADER.encode()):
                raise _foreign(file)
            return _decoded(_read_members(archive, file))
    except PetError:
        raise
    except _BAD_ARCHIVE + _BAD_CONTENT as error:
        if isinstance(error, zipfile.BadZipFile) and not (start.startswith(_SIGNATURE) and _HEADER.encode() in start):
            raise _foreign(file) from error
        raise PetError(f"{file} is damaged: it has been cut short or altered. Get another copy of it.") from error


def _foreign(file: Path) -> PetError:
    return PetError(f"{file} is not a PET Lab model. `petcore train` makes one, and so does Save Model.")


def _read_members(archive: zipfile.ZipFile, file: Path) -> dict[str, bytes]:
    def read(name: str) -> bytes:
        about = archive.getinfo(name)
        if about.file_size > min(_MOST_BYTES[name], _SMALL + _MOST_SHRINKING * file.stat().st_size):
            raise PetError(f"{file} would unpack to {about.file_size:,} bytes, more than a model of its size can.")
        require(about.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "an unknown compression")
        with archive.open(about) as member:
            return member.read(about.file_size)  # with no size given, it would unpack whatever is there

    header = json.loads(read(_HEADER))
    require(type(header["format"]) is int and header["format"] > 0, "an unknown format")
    if header["format"] > FORMAT:
        raise PetError(f"{file} was saved by a newer PET Lab, in format {header['format']}. Upgrade to open it.")
    members = {name: read(name) for name in (_MODEL, _ARRAYS)}
    require(header["sha256"] == _checksum(members), "a wrong checksum")
    return members


def _checksum(members: dict[str, bytes]) -> str:
    digest = hashlib.sha256(members[_MODEL])
    digest.update(members[_ARRAYS])
    return digest.hexdigest()


def _decoded(members: dict[str, bytes]) -> dict[str, Any]:
    content = json.loads(members[_MODEL])
    schema = Schema.from_json(content.pop("schema"))
    names = {feature.name for feature in schema.features}
    require(0 < len(names) == len(schema.features) <= MAX_COLUMNS, "its columns have no names of their own")
    decoder = Decoder(RECORD_TYPES, schema, members[_ARRAYS])
    with np.errstate(all="ignore"):
        parts: dict[str, Any] = {key: decoder.decode(raw, PARTS[key]) for key, raw in content.items()}
    require(parts.keys() == PARTS.keys() and decoder.position == len(decoder.arrays), "a part is missing or left over")
    require(parts["threshold"] is None or 0 <= parts["threshold"] <= 1, "the threshold is no probability")
    require(isinstance(parts["predictor"], EachClass) == bool(schema.classes), "it does not fit its outcome")
    json.dumps(content | schema.to_json(), ensure_ascii=False).encode()  # half a surrogate pair could never be shown
    return parts | {"schema": schema}
