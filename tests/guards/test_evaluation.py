from benchmarks.guards import table
from tests.needs import ROOT


def test_the_docs_give_the_figures_that_the_rules_earn_today():
    assert table() in (ROOT / "docs" / "tools-documents-guards.md").read_text(encoding="utf-8")
