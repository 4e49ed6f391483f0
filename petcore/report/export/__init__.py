"""Exhibits as files: figures, tables and the HTML report."""
