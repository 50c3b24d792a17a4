"""Imports run one way, those inside functions too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import songrec_sql

PACKAGE = Path(songrec_sql.__file__).parent
LAYERS = [
    "__main__", "cli", "demo", "__init__", "recommender", "evaluation", "query", "models", "store",
    "inputs", "output", "db", "options", "errors",
]  # fmt: skip


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_modules_import_each_other_in_a_circle():
    modules = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in PACKAGE.rglob("*.py")
    }
    needs = {
        module: {name if name in modules else name.rpartition(".")[0] for name in imported_by(path)}
        for module, path in modules.items()
    }
    assert set(TopologicalSorter(needs).static_order()) >= set(modules)


def test_no_module_imports_from_a_layer_above_its_own():
    upward = [
        (str(path.relative_to(PACKAGE)), name)
        for path in PACKAGE.rglob("*.py")
        for name in imported_by(path)
        if name.startswith("songrec_sql.")
        and LAYERS.index(name.split(".")[1])
        < LAYERS.index(path.relative_to(PACKAGE).with_suffix("").parts[0])
    ]
    assert upward == []
