"""The layering that docs/architecture.md describes."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "docmt"
# Each may import only those before it.
LAYERS = [
    *("errors", "files", "spreadsheets", "settings", "plugins"),
    *("text", "corpus", "testbed", "preparation", "nn", "models", "checkpoints", "decoding", "systems"),
    *("translation", "evaluation", "synthesis", "training", "reporting", "experiment", "api", "cli"),
    *("__main__", "__init__"),
]


def imported_modules(path):
    """Those inside functions and under TYPE_CHECKING count too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_packages_import_in_one_direction():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        allowed = {*LAYERS[: LAYERS.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py")) + 1], "__version__"}
        ours = (name for name in imported_modules(path) if name.startswith("docmt."))
        backwards += [f"{path} imports {name}" for name in ours if name.split(".")[1] not in allowed]
    assert not backwards
