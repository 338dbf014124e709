"""The manual points only at what exists, and shows the packages in their real order."""

import re

import pytest

from tests.conftest import ROOT
from tests.test_layers import ORDER

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
SOURCES = [
    path
    for folder in ("ctxviz", "pages", "benchmarks", "tests")
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".py", ".js", ".css")
]
FOLDERS = {path.name for path in (ROOT / "ctxviz").iterdir() if path.is_dir()}
FOLDERS |= {"ctxviz", "docs", "tests", "benchmarks", "pages", "deploy", ".ci", ".github"}


def read(path):
    return path.read_text("utf-8")


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)


def links(page):
    """Each relative link, as its file and its anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def missing_paths(text):
    """A path is given from the root or from the package. A word with a slash must start at a real folder."""
    named = re.findall(r"(?<![\w./~-])((?:[\w.-]+/)+[\w.*-]*)", text)
    paths = {path.rstrip(".") for path in named if path.split("/")[0] in FOLDERS}
    return {path for path in paths if not [*ROOT.glob(path), *ROOT.glob(f"ctxviz/{path}")]}


def comments(source):
    pattern = r'""".*?"""|(?:^|  )# [^\n]*' if source.suffix == ".py" else r"/\*.*?\*/|// [^\n]*"
    return "\n".join(re.findall(pattern, read(source), flags=re.M | re.S))


every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@every_page
def test_every_link_reaches_a_file_and_its_heading(page):
    broken = [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert {page.resolve() for page in PAGES if page != index} == {path for path, _ in links(index)}


@every_page
def test_a_page_names_only_paths_and_modules_that_exist(page):
    text = read(page)
    to_create = set(re.findall(r"Create `([^`]+)`", text))
    assert missing_paths(text) == to_create
    modules = re.findall(r"(?:-m |`)(benchmarks\.\w+|docs\.\w+)", text)
    assert [name for name in modules if not (ROOT / f"{name.replace('.', '/')}.py").exists()] == []
    assert "../shared" not in text


def test_comments_name_only_paths_that_exist():
    missing = {source.relative_to(ROOT).as_posix(): missing_paths(comments(source)) for source in SOURCES}
    assert {source: paths for source, paths in missing.items() if paths} == {}


def test_the_architecture_lists_the_packages_in_their_order():
    assert re.findall(r"^\| `(\w+)/?` \|", read(DOCS / "architecture.md"), flags=re.M) == ORDER
