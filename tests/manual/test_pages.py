"""What the manual tells a reader to type is accepted, and its links lead somewhere."""

import ast
import re

import pytest

from manual.pages import FENCED, PAGES, REPOSITORY, blocks, commands
from sepsismart.cli import main
from sepsismart.ingest import manifest
from sepsismart.studies.recipes import resolve_recipes
from sepsismart.studies.spec import SpecFile, bundled_names
from sepsismart.warehouse.checks import load_suites

EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def typed(page):
    text = page.read_text(encoding="utf-8")
    return [words for _, code in FENCED.findall(text) for words in commands(code)]


@EACH_PAGE
def test_each_command_parses_as_written(page, tmp_path, monkeypatch):
    (tmp_path / "suites").mkdir()
    monkeypatch.chdir(tmp_path)
    for name, *arguments in typed(page):
        given = main.commands[name].make_context(name, arguments).params
        if name in ("study", "audit", "spec") and re.fullmatch(r"[a-z-]+", given["name"] or ""):
            assert given["name"] in bundled_names()


@EACH_PAGE
def test_each_command_and_option_that_the_prose_names_exists(page):
    prose = FENCED.sub("", page.read_text(encoding="utf-8"))
    for name, rest in re.findall(r"`sepsismart (\w+)([^`]*)`", prose):
        known = {flag for parameter in main.commands[name].params for flag in parameter.opts}
        assert set(re.findall(r"--[a-z][a-z-]*", rest)) <= known, name


def test_each_command_has_an_example():
    assert {name for page in PAGES for name, *_ in typed(page)} == set(main.commands)


def test_each_query_on_a_command_line_runs(real_store):
    queries = {words[1] for page in PAGES for words in typed(page) if words[0] == "sql"}
    # The first is read from a file, and the second is a mart of the user's own project.
    queries -= {"-", "select * from sepsis_by_unit"}
    for query in [*queries, *blocks("sources.md", "sql")]:
        assert real_store.sql(query).height, query


@EACH_PAGE
def test_each_python_example_imports_what_exists(page):
    for language, code in FENCED.findall(page.read_text(encoding="utf-8")):
        for node in ast.parse(code).body if language == "python" else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                exec(ast.unparse(node), {})


def test_the_example_spec_suite_and_manifests_are_valid(tmp_path):
    def saved(text):
        (tmp_path / "example.yml").write_text(text, encoding="utf-8")
        return tmp_path / "example.yml"

    spec = SpecFile(saved(blocks("studies.md", "yaml", "Specs")[0])).resolve()
    assert set(resolve_recipes(spec, {})[0]) == {"final", "stack"}
    registries = [manifest.load(saved(text)) for text in blocks("registries.md", "yaml")]
    assert [registry.source for registry in registries] == ["ward", "seoul"]
    own = [manifest.load(saved(text)) for text in blocks("own-data.md", "yaml")]
    assert [source.source for source in own] == ["st_marys", "mimic3"]
    suite = saved(blocks("quality.md", "yaml")[0])
    assert list(load_suites([tmp_path], bundled=False)) == [suite]


@EACH_PAGE
def test_each_link_leads_to_a_file_and_a_heading(page):
    prose = FENCED.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], file


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
    assert [p.name for p in REPOSITORY.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []
