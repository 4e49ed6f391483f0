"""Pack the bundled data sets into the form that ships: python packaging/pack_datasets.py FOLDER_OF_ARFF_FILES"""

import argparse
from dataclasses import replace
from pathlib import Path

from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Origin
from petcore.data.packing import Description, pack
from petcore.importing.loading import load_dataset

DATASETS = Path(__file__).parents[1] / "resources" / "pet_resources" / "datasets"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.arff for each bundled set")
    folder = parser.parse_args().folder
    for entry in CATALOGUE.values():
        if entry.access == "bundled":
            # Credits come from the catalogue at loading, so that rewording one needs no repacking.
            data = replace(load_dataset(folder / f"{entry.name}.arff", positive=entry.positive), origin=Origin())
            (DATASETS / f"{entry.name}.packed").write_bytes(f"{Description.of(data).to_json()}\n".encode() + pack(data))


if __name__ == "__main__":
    main()
