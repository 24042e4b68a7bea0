"""Short texts for a person to check, which any database can store."""

from audits.integrity.artefacts import row_lines
from audits.rowsets import RowSet
from audits.rowsets.reads import Reads

_ROWS = 8
_LINE = 200  # characters
_LINES = 12


def short(text: str) -> str:
    lines = text.split("\n", _LINES)
    kept = [line[:_LINE] + "…" * (len(line) > _LINE) for line in lines[:_LINES]] + ["…"] * (
        len(lines) > _LINES
    )
    return "\n".join(kept).encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def rows_text(result: RowSet) -> str:
    return short("\n".join(row_lines(result, _ROWS))) or "No rows"


def change_text(database: str, done: RowSet, reads: Reads) -> str:
    """What a mutation did, the tables that the reference reads first."""
    tables = {table for table, _ in reads}
    rows = sorted(done.rows, key=lambda row: str(row[1]).lower() not in tables)
    lines = [
        f"{table!s}: {count!s} {'row' if count == 1 else 'rows'} {verb!s}" for verb, table, count in rows
    ]
    return short("\n".join([f"In a copy of {database}:", *lines]))
