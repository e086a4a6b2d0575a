"""Imports and refs run one way."""

import ast
import re

from support import ROOT

LIBRARY = ROOT / "src/stallwise"
# A package imports only from itself and from those after it.
LAYERS = [
    "__init__",
    "plugin",
    "cli",
    "report",
    "warehouse",
    "market",
    "analyses",
    "demo",
    "remote",
    "inputs",
    "runs",
    "text",
    "numerics",
    "runtime",
]
MODELS = {path.stem: path for pattern in ("models/**/*.sql", "python_models/**/*.py") for path in ROOT.glob(pattern)}


def imports():
    """Pairs of dotted names, as lists: a module of the library, and one that it imports."""
    for path in LIBRARY.rglob("*.py"):
        module = list(path.relative_to(LIBRARY).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((module, f"{prefix}{name.name}".split(".")) for name in node.names)


def test_a_package_imports_only_those_below_it():
    assert {path.stem for path in LIBRARY.iterdir() if path.name != "__pycache__"} == {*LAYERS, "py"}
    own = [(module, imported[1:]) for module, imported in imports() if imported[0] == "stallwise"]
    assert own
    assert [pair for pair in own if LAYERS.index(pair[0][0]) > LAYERS.index(pair[1][0])] == []
    among_analyses = {(module[1], other[1]) for module, other in own if module[0] == other[0] == "analyses"}
    assert {other for analysis, other in among_analyses if analysis != other} == {"listing_model"}


def test_only_the_warehouse_package_knows_dbt_or_the_state():
    assert {module[0] for module, imported in imports() if imported[0] == "dbt"} == {"warehouse", "plugin"}
    files = [path for folder in ("src", "macros", "models", "python_models") for path in (ROOT / folder).rglob("*")]
    naming = {
        path.parent for path in files if path.suffix in (".py", ".sql") and "stallwise_state." in path.read_text()
    }
    assert naming == {LIBRARY / "warehouse", ROOT / "macros/reuse"}


def test_nothing_but_a_mart_reads_a_mart():
    marts = {name for name, path in MODELS.items() if "marts" in path.parts}
    for path in [*ROOT.glob("macros/**/*.sql"), *(path for name, path in MODELS.items() if name not in marts)]:
        assert not marts & set(re.findall(r"""ref\(['"]stallwise['"], ['"](\w+)""", path.read_text())), path


def test_every_model_comes_after_the_settings(project):
    listed = project.dbt("ls", "--quiet", "--resource-type", "model", "--output", "name", "--select", "build_settings+")
    assert set(listed.split()) == MODELS.keys()
