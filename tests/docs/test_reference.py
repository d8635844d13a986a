import re

import pytest
from write_reference import PAGES, ROOT


@pytest.mark.parametrize("path", PAGES)
def test_a_generated_page_is_fresh(path):
    assert (ROOT / path).read_text("utf-8") == PAGES[path](), "run: python tests/write_reference.py"


@pytest.mark.parametrize(
    "page", [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    assert [link for link in re.findall(r"\]\(([^):#]+)[)#]", prose) if not (page.parent / link).exists()] == []
