"""Bringing a study file up to today's format."""

from pathlib import Path

from petcore.study.storage import format1, format2
from petcore.study.storage.connection import creating, reading
from petcore.study.storage.integrity import format_of


def upgrade(path: Path) -> None:
    """The caller holds the study's lock. A whole new file takes the old one's place, so a kill loses nothing."""
    with reading(path) as old:
        if format_of(old, path) is format2:
            return
        ((program, seed, repeats),) = old.execute("SELECT program, seed, repeats FROM plan")
        queries = {table: f"SELECT * FROM {table}" for table in ("sizes", "datasets", "learners", "counts")}
        queries |= {"fits": format1.FITS, "failures": format1.FAILURES}
        tables = {table: old.execute(query).fetchall() for table, query in queries.items()}
        tables["plan"] = [(program, seed, repeats, format1.read_design(old).to_json())]
    with creating(path, overwrite=True) as new:
        format2.create_tables(new)
        for table, rows in tables.items():
            if rows:
                new.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' for _ in rows[0])})", rows)
        format2.seal(new)
