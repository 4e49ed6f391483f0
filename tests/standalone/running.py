"""Each export, run by the real program that it is for. A runner takes a file and a DataFrame, and gives one back."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

CHROMIUM = next(filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser"))), None)
LIBREOFFICE = shutil.which("soffice")
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=shutil.which("pg_ctl"))


def as_columns(frame):
    """As `evaluate` takes them: a date as days since 1970, and a gap as NaN or an empty text."""
    columns = {}
    for name, cells in frame.items():
        if cells.dtype.kind == "M":
            cells = (cells - pd.Timestamp(0)) / pd.Timedelta(days=1)
        columns[name] = cells.to_numpy(float) if cells.dtype.kind in "fi" else cells.fillna("").to_numpy(object)
    return columns


def as_rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def onnx_session(path):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(path), options)


def run_onnx(session, frame):
    kinds, columns = {"tensor(float)": np.float32, "tensor(double)": float, "tensor(string)": object}, as_columns(frame)
    given = {each.name: columns[each.name].astype(kinds[each.type])[:, None] for each in session.get_inputs()}
    return dict(zip((each.name for each in session.get_outputs()), session.run(None, given), strict=True))


class Database:
    def __init__(self, connection, mark="?"):
        self.connection, self.cursor, self.mark = connection, connection.cursor(), mark

    def fill(self, frame, table="cases"):
        kinds = {"f": "DOUBLE PRECISION", "i": "INTEGER", "M": "DATE", "b": "BOOLEAN"}
        names = ['"' + name.replace('"', '""') + '"' for name in frame]
        columns = (f"{name} {kinds.get(kind.kind, 'TEXT')}" for name, kind in zip(names, frame.dtypes, strict=True))
        self.run(f"DROP TABLE IF EXISTS {table}")
        self.run(f"CREATE TABLE {table} ({', '.join(columns)})")
        dated = frame.apply(lambda cells: cells.dt.strftime("%Y-%m-%d") if cells.dtype.kind == "M" else cells)
        line, rows = f"({', '.join([self.mark] * len(names))})", as_rows(dated)
        for start in range(0, len(rows), 200):
            part = rows[start : start + 200]
            values = [cell for row in part for cell in row]
            self.cursor.execute(f"INSERT INTO {table} VALUES {', '.join([line] * len(part))}", values)

    def run(self, query):
        self.cursor.execute(query)
        if self.cursor.description:
            return pd.DataFrame(list(self.cursor.fetchall()), columns=[each[0] for each in self.cursor.description])
        return None


@contextmanager
def database(dialect):
    if dialect == "postgres":
        with _postgres() as connection:
            yield Database(connection, "%s")
    elif dialect == "duckdb":
        import duckdb

        with closing(duckdb.connect(config={"threads": 1})) as connection:
            yield Database(connection)
    else:
        with closing(sqlite3.connect(":memory:")) as connection:
            yield Database(connection)


@contextmanager
def _postgres():
    """A server of its own, which listens only on a socket in a temporary folder."""
    import pg8000.dbapi

    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)

        def control(*words):
            command = [POSTGRES, "-D", f"{folder}/data", "-s", *words]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        control("init", "-o", "--no-sync --username=tester --encoding=UTF8 --no-locale --auth=trust")
        control("start", "-l", f"{folder}/log", "-o", f"-c listen_addresses='' -k {folder} -p 5432 -c jit=off")
        try:
            socket = f"{folder}/.s.PGSQL.5432"
            with closing(pg8000.dbapi.connect("tester", database="postgres", unix_sock=socket)) as connection:
                connection.autocommit = True
                yield connection
        finally:
            control("stop", "-m", "immediate")


@contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=CHROMIUM)) as chromium:
        yield chromium


def open_page(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("#reasons .total", state="attached")


def type_cases(page, frame):
    """Puts each row into the form, whose columns must be in its order, and reads the probabilities off the page."""
    dated = frame.apply(lambda cells: cells.dt.strftime("%Y-%m-%d") if cells.dtype.kind == "M" else cells)
    script = """rows => rows.map(row => {
        row.forEach((cell, at) => {
            const control = document.getElementById(`input-${at}`);
            control.value = cell ?? "";
            if (control.selectedIndex < 0) control.selectedIndex = control.length - 1;
        });
        content.explainer.reference = [];  // the reasons have a test of their own, and would only cost time here
        document.getElementById("case").dispatchEvent(new Event("input"));
        return document.getElementById("probability").dataset.exact.split(",").map(Number);
    })"""
    return np.array(page.evaluate(script, as_rows(dated)), float)


def fill_sheet(path, frame):
    """Types the rows under the check cases, and copies a row of formulas down for them."""
    from openpyxl.formula.translate import Translator

    book = openpyxl.load_workbook(path)
    sheet = book["Cases"]
    places = {cell.value: cell.column for cell in reversed(sheet[4])}
    copied = [(cell.column, Translator(cell.value, cell.coordinate)) for cell in sheet[11] if cell.data_type == "f"]
    for below, row in enumerate(as_rows(frame)):
        sheet.cell(11 + below, 1, "typed")
        for name, value in zip(frame, row, strict=True):
            if name in places and value is not None:
                cell = sheet.cell(11 + below, places[name], value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
        for column, formula in copied:
            sheet.cell(11 + below, column, formula.translate_formula(row_delta=below, col_delta=0))
    book.save(path)


def recalculated(paths, folder):
    """Each file's sheet of cases, as LibreOffice works it out."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [LIBREOFFICE, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "done", *paths]
    subprocess.run(command, check=True, capture_output=True)
    return [pd.read_excel(folder / "done" / path.name, header=3, engine="calamine") for path in paths]
