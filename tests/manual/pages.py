"""The manual's text, for tests to run."""

import re
import shlex
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PAGES = [
    REPOSITORY / "README.md",
    REPOSITORY / "CHANGELOG.md",
    REPOSITORY / "modeling/sepsismart/warehouse/template/README.md",
    *sorted(REPOSITORY.glob("docs/*.md")),
]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, language, heading=""):
    """The code in one language on a page of docs/, from a heading on."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    text = text[text.index(f"# {heading}") :]
    return [code for kind, code in FENCED.findall(text) if kind == language]


def commands(text):
    """Each command's arguments, up to a comment, a pipe or a redirection."""
    for line in re.findall(r"(?m)^\s*sepsismart (.+)", text.replace("\\\n", " ")):
        words = shlex.split(line, comments=True)
        ends = [at for at, word in enumerate(words) if word in ("<", ">", ">>", "|")]
        yield words[: min(ends, default=None)]
