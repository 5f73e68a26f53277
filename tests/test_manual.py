import re

import pytest

from ui.text.manual import DOCS, write_manual
from worlds.errors import InputError


def test_every_page_is_listed_and_every_link_and_picture_is_in_the_folder(tmp_path):
    write_manual(tmp_path)
    pages = {path.name: path.read_text("utf-8") for path in tmp_path.glob("*.html")}
    assert [
        page.stem for page in DOCS.glob("*.md") if f'<td><a href="{page.stem}.html"' not in pages["index.html"]
    ] == []
    for name, page in pages.items():
        for file, heading in re.findall(r'<(?:a href|img src)="([^"#]*)#?([^"]*)"', page):
            assert (tmp_path / (file or name)).is_file(), name
            assert not heading or f'id="{heading}"' in pages[file or name]
    assert re.findall(r"[^>]*:(?=<tr>|</table>)", pages["index.html"]) == []
    assert "<table>" in pages["algorithms.html"] and "<img" in pages["debugger.html"]


def test_text_stays_text_and_a_link_out_of_the_manual_is_dropped(tmp_path):
    (tmp_path / "new.md").write_text("# A <b> page\n\nSee [this](../main.py) if n < 2. Or not.", "utf-8")
    write_manual(tmp_path / "out", tmp_path)
    assert "<p>See <a>this</a> if n &lt; 2." in (tmp_path / "out" / "new.html").read_text("utf-8")
    assert "A &lt;b&gt; page</a><td>See this if n &lt; 2.</table>" in (tmp_path / "out" / "index.html").read_text(
        "utf-8"
    )


def test_what_stops_the_manual_is_named(tmp_path):
    with pytest.raises(InputError, match="has no manual"):
        write_manual(tmp_path / "out", tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="could not be written"):
        write_manual(tmp_path / "file")
