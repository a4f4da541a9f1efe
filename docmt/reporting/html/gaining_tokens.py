"""The reference tokens that each system gains most on from its context."""

from docmt.files import read_record
from docmt.reporting.results import Results
from docmt.reporting.tables.table import Table, TableCell, number

NOTE = "Each token with its mean gain in nats over the sentence alone, on dev and test, in order of its total gain."


def gaining_tokens(results: Results, task: str) -> Table:
    """From each system's first seed."""
    columns = {}
    for system, seed in results.first_seeds(task).items():
        path = results.probes_folder(task, system, seed) / "probes.json"
        if path.is_file() and (tokens := read_record(path, "probes").get("tokens")):
            columns[system] = [f"{entry['token']} {number(entry['gain'], 2, '+')}" for entry in tokens]
    depth = max(map(len, columns.values()), default=0)
    rows = [[TableCell("".join(cells[rank : rank + 1])) for cells in columns.values()] for rank in range(depth)]
    headings = [("", system) for system in columns]
    return Table(f"{task}: the tokens that gain most from context", headings, [rows], len(columns), [NOTE])
