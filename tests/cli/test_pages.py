"""The README and the pages of docs/ lead where they say."""
import re

import pytest

from support.tool import TESTS, ghc_perf

README = TESTS.parent / "README.md"
PAGES = sorted((TESTS.parent / "docs").glob("*.md"))


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    """The anchors that GitHub and GitLab make of the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link that stays within the project."""
    text = re.sub(r"`[^`\n]*`", "", prose_of(page))
    links = re.findall(r"\]\((?!\w+://)([^)#]*)#?([^)]*)\)", text)
    return [(page.parent / path if path else page, anchor) for path, anchor in links]


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [target.name for target, _ in links_of(page) if not target.exists()] == []
    assert [(target.name, anchor) for target, anchor in links_of(page)
            if anchor and anchor not in anchors_of(target)] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {target for target, _ in links_of(README)} == set()


def test_the_readme_groups_the_pages_by_the_questions_of_the_help():
    questions = re.findall(r"^\w.*\?$", ghc_perf("--help").stdout, re.M)
    in_readme = re.findall(r"^\| \*\*(.*\?)\*\* \| `", README.read_text(), re.M)
    assert questions
    assert in_readme == questions
