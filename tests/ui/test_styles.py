import re
from collections import defaultdict

from tests.needs import ROOT


def test_no_two_style_sheets_define_the_same_class():
    """Every sheet is loaded on every page, so one page's rule would restyle another's element."""
    sheets = defaultdict(set)
    for sheet in (ROOT / "playground" / "ui" / "styles").glob("*.css"):
        for name in re.findall(r"(?:^|,\s*)\.(cp-[\w-]+)\s*(?=[,{])", sheet.read_text("utf-8"), re.MULTILINE):
            sheets[name].add(sheet.name)
    assert len(sheets) > 20
    assert {name: found for name, found in sheets.items() if len(found) > 1} == {}
