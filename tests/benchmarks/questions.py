"""How often the reader stops to ask: on the benchmark tables, and on any files that are named.

Each question is printed, since only a reader can say whether it was needed.
"""

import sys

from petcore.data.catalogue import CATALOGUE
from tests.benchmarks.tables import TABLES, read
from tests.importing.sample import findings


def tables(files):
    """Each with its outcome named, and without the columns that the benchmark leaves out."""
    for name, table in TABLES.items():
        outcome = {"threshold": table["above"]} if "above" in table else {"positive": table["positive"]}
        yield name, read(table).drop(columns=table.get("ignore", [])), {"target": str(table["target"]), **outcome}
    yield from ((name, name, {}) for name, entry in CATALOGUE.items() if entry.access == "bundled")
    yield from ((path, path, {}) for path in files)


def main(files=()):
    n_tables = n_asked = 0
    for name, source, choices in tables(files):
        asked = [notice for notice in findings(source, **choices).notices if notice.level == "question"]
        n_tables, n_asked = n_tables + 1, n_asked + bool(asked)
        for notice in asked:
            print(f"{name}: {notice.sentence[:110]}")
    print(f"{n_asked} of {n_tables} tables drew a question.")


if __name__ == "__main__":
    main(sys.argv[1:])
