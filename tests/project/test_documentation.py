import json
import re
import runpy

from support import MARTS, ROOT


def test_every_mart_has_an_enforced_contract_and_describes_each_column(demo):
    nodes = json.loads((demo.folder / "target/manifest.json").read_text())["nodes"]
    assert [name for (name,) in demo.rows("show tables from marts")] == MARTS
    for name in MARTS:
        node = nodes[f"model.stallwise.{name}"]
        assert node["contract"]["enforced"]
        described = [column for column, entry in node["columns"].items() if entry["description"]]
        assert described == [row[0] for row in demo.rows(f"describe marts.{name}")]


def test_the_reference_pages_are_current():
    for path, page in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == page, "run `make docs`"


def test_every_query_in_the_docs_returns_rows_on_the_demo(demo):
    text = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    queries = re.findall(r"```sql\n(.*?)```", text, re.DOTALL)
    assert queries
    for query in queries:
        assert demo.rows(query, published="rejected_rows" not in query), query
