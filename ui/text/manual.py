"""Turns the pages under docs/ into a folder of web pages, which a browser can show with no network."""

import re
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from worlds.errors import InputError

# A checkout, the wheel and the self-contained app all have it beside the packages.
DOCS = Path(__file__).resolve().parents[2] / "docs"
CONTENTS = "index"
FIRST = ("ideas", "window", "debugger", "traces", "teaching", "figures", "experiments", "your-own-agent")
LAST = ("install", "saved-runs", "architecture", "adding-an-algorithm", "speed")  # the rest go between, by name
STYLE = """
:root { color-scheme: light dark; --rule: #8886; --tint: #8882 }
body { display: flex; gap: 2.5rem; max-width: 72rem; margin: 0 auto; padding: 1rem 1.5rem 4rem;
       font: 1.05rem/1.55 system-ui, sans-serif }
nav { flex: 0 0 13rem; align-self: start; position: sticky; top: 1rem; max-height: 95vh; overflow-y: auto }
nav a { display: block; padding: .2rem .5rem; font-size: .95rem; line-height: 1.3; text-decoration: none }
nav a[aria-current] { background: var(--tint); font-weight: bold }
main { flex: 1; min-width: 0 }
h1 { margin-top: 0 }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--rule) }
img { max-width: 100% }
code { padding: 0 .2em; background: var(--tint); font-size: .9em }
pre { padding: .7rem; overflow-x: auto; background: var(--tint) }
pre code { padding: 0; background: none }
table { display: block; margin: 1rem 0; overflow-x: auto; border-collapse: collapse }
th, td { padding: .3rem .6rem; border: 1px solid var(--rule); text-align: left; vertical-align: top }
@media (max-width: 50rem) { body { flex-direction: column-reverse } nav { position: static; flex: none } }
@media print { nav { display: none } }
"""
PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · TraceMaze</title>
<style>{style}</style>
<nav>{links}</nav>
<main>{body}</main>
</html>
"""


class Page(NamedTuple):
    """One page of the manual. `lead` and `body` are HTML."""

    title: str
    lead: str  # its first sentence, for the contents
    body: str


def anchor(heading: str) -> str:
    """As GitHub makes them, so that one link serves both."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def write_manual(folder: Path, docs: Path = DOCS) -> None:
    sources = {path.stem: path for path in sorted(docs.glob("*.md"))}
    if not sources:
        raise InputError(f"This copy of TraceMaze has no manual: there are no pages in {docs}.")
    names = [name for name in (*FIRST, *(n for n in sources if n not in FIRST + LAST), *LAST) if name in sources]
    pages = {name: _read(sources[name]) for name in names}
    pages = {CONTENTS: _contents(pages)} | pages
    files = {Path(f"{name}.html"): _framed(name, pages).encode() for name in pages}
    files |= {path.relative_to(docs): path.read_bytes() for path in (docs / "images").rglob("*.*")}
    try:
        for path, contents in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(contents)
    except OSError as error:
        raise InputError(f"The manual could not be written to {folder}: {error.strerror}.") from error


def _read(source: Path) -> Page:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(source.read_text("utf-8"))
    headings, paragraphs = [], []
    for token, inside in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", anchor(inside.content))
            headings.append(inside)
        elif token.type == "paragraph_open":
            paragraphs.append(inside)
        for link in (child for child in inside.children or () if child.type == "link_open"):
            _redirect(link)
    lead = re.split(r"(?<=[.?])\s", _plain(paragraphs[0]))[0] if paragraphs else ""
    lead = re.sub(":$", ".", lead)  # the contents leave out the example that it leads to
    title = _plain(headings[0]) if headings else source.stem
    return Page(title, escape(lead), markdown.renderer.render(tokens, markdown.options, {}))


def _plain(inline: Token) -> str:
    return "".join(" " if child.type == "softbreak" else child.content for child in inline.children or ())


def _redirect(link: Token) -> None:
    """A link to a file of the project outside docs/ becomes plain text, since an installed copy lacks the file."""
    target = str(link.attrs.pop("href"))
    if not target.startswith("../"):
        link.attrSet("href", re.sub(r"^([\w-]+)\.md\b", r"\1.html", target))


def _contents(pages: dict[str, Page]) -> Page:
    rows = (f'<tr><td><a href="{name}.html">{escape(page.title)}</a><td>{page.lead}' for name, page in pages.items())
    return Page("Contents", "", f"<h1>The TraceMaze manual</h1><table>{''.join(rows)}</table>")


def _framed(name: str, pages: dict[str, Page]) -> str:
    links = "".join(
        f'<a href="{other}.html"{" aria-current=page" if other == name else ""}>{escape(page.title)}</a>'
        for other, page in pages.items()
    )
    return PAGE.format(title=escape(pages[name].title), style=STYLE, links=links, body=pages[name].body)
