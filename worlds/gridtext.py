"""Cuts the lines of a grid into cells, however they were typed or saved."""

import csv
import re
from textwrap import dedent

from worlds import doubts
from worlds.cells import FLOOR, WALL, Rows
from worlds.errors import InputError
from worlds.gridchecks import MAX_SIDE, check_size
from worlds.legend import KIND_CHOICES, SEPARATORS, USUAL, Legend, Line, Row, refuse_thousands

MARKDOWN_RULE = re.compile(r"\|?( *:?-+:? *\|)+( *:?-+:?)?")


def fields(text: str, separator: str) -> list[str]:
    try:
        return [field.strip() for field in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"a line is longer than any row within the limit of {MAX_SIDE} × {MAX_SIDE} cells.") from error


def is_blank(text: str, separators: str = SEPARATORS) -> bool:
    return not text.strip(separators + ' "')


class GridReader:
    """Reads the grids of one map, by its legend."""

    def __init__(self, legend: Legend, cell_lines: list[Line]) -> None:
        self.legend = legend
        self.cell_lines = cell_lines  # in a sheet, these may be what makes it as wide as it is

    def read(self, lines: list[Line], after_heading: bool) -> Rows:
        """The cells, without the title and the margins around them."""
        legend = self.legend
        lines = self._without_markdown(lines)
        title, lines = self._split_title(lines)
        filled = self._filled(lines)
        if not filled:
            raise InputError(f"there is no grid in it. {USUAL}")
        if len(filled) > MAX_SIDE:
            raise InputError(f"the map has {len(filled)} rows, past the limit of {MAX_SIDE} × {MAX_SIDE} cells.")
        separator = self._best_separator([text for _, text in filled])
        is_sheet = separator not in ("", " ")
        if is_sheet:
            rows = self._spreadsheet_rows(lines, separator, after_heading or title is not None)
        else:
            rows = self._typed_rows(filled, separator)
        check_size(len(rows), max(len(tokens) for _, tokens in rows))
        doubts.refuse_headings(rows, legend)
        self._refuse_unknown(rows, dict(lines))
        _refuse_ragged(rows)
        doubts.refuse_ruled_lines(rows, title, legend)
        if is_sheet:
            doubts.refuse_empty_rows(rows, lines, legend)
        else:
            doubts.refuse_notes(filled, legend)
            doubts.refuse_unclear_spaces(rows, lines, legend)
        doubts.refuse_codes(rows, legend)
        if not separator:
            doubts.refuse_joined_numbers(filled, legend)
        cells = {token: cell for token in doubts.symbols_in(rows) if (cell := legend.read(token)) is not None}
        return tuple(tuple(map(cells.__getitem__, tokens)) for _, tokens in rows)

    def _filled(self, lines: list[Line]) -> list[Line]:
        return [line for line in lines if not is_blank(line[1], self.legend.separators)]

    # Separators

    def _split(self, text: str, separator: str) -> list[str]:
        if separator == " ":
            return self._bare(text).split()
        return fields(text, separator) if separator else list(self._bare(text))

    def _bare(self, text: str) -> str:
        """A line without the quotes and padding that a one-column spreadsheet puts around it."""
        return text.strip(self.legend.separators + " ").strip('"')

    def _best_separator(self, texts: list[str]) -> str:
        """The separator under which most cells make sense. An empty one means a cell per character."""
        legend = self.legend
        if all(legend.read(self._bare(text)) is not None for text in texts) and any(
            len(cell) > 1 and (cell[0] in "+-" or cell.upper() in legend.symbols) for cell in map(self._bare, texts)
        ):
            return " "  # a single column, with a signed number or a long symbol in it
        sample = [self._bare(text)[:4000] for text in texts[:12] + texts[12:][-12:]]

        def sense(separator: str) -> float:
            tokens = [token for text in sample for token in self._split(text, separator) if token.strip()]
            return sum(legend.read(token) is not None for token in tokens) / max(len(tokens), 1)

        present = [mark for mark in legend.separators if any(mark in text.strip(" ") for text in texts)]
        spaced = [" "] * any(" " in text for text in sample)
        return max([*present, *spaced, ""], key=sense)

    # Titles

    def _split_title(self, lines: list[Line]) -> tuple[Line | None, list[Line]]:
        """The last line of the title, and all that is below it."""
        filled = self._filled(lines)
        count = self._count_titles([text for _, text in filled])
        if 0 < count < len(filled) - 1 and self._is_underline(*filled[count - 1 : count + 2]):
            count += 1
        if not count:
            return None, lines
        return filled[count - 1], [line for line in lines if line[0] > filled[count - 1][0]]

    def _is_underline(self, title: Line, line: Line, row: Line) -> bool:
        """Only if it is as long as the title, and so unlike the grid that it cannot be a row."""
        text, below = self._bare(line[1]), row[1].strip(" ")
        fits_title = line[0] == title[0] + 1 and len(text) == len(self._bare(title[1]))
        return fits_title and set(text) in ({"-"}, {"_"}) and len(text) not in (len(below), len(self._bare(below)))

    def _count_titles(self, texts: list[str]) -> int:
        """How many lines at the top are prose. One that could be a row with a typo is left in, to be reported."""
        body = [text for text in texts if not self._has_words(text)]
        if not body:
            return 0
        separator = self._best_separator(body)
        width = len(self._split(body[-1], separator))
        for count, text in enumerate(texts):
            tokens = self._split(text, separator)
            written = [token for token in tokens if token.strip()]
            known = sum(self.legend.read(token) is not None for token in written)
            fits = abs(len(tokens) - width) <= 1
            # A spreadsheet's title fills a cell or two with words, and neither repeats them nor mixes in symbols.
            in_columns = bool(separator.strip(" ")) and (known > 0 or len(set(written)) < len(written))
            like_a_row = 2 * known >= len(written) or in_columns
            if known == len(written) or (fits and like_a_row) or (not self._has_words(text) and (fits or like_a_row)):
                return count
        return len(texts)

    def _has_words(self, text: str) -> bool:
        if "\ufffd" in text:  # such as a title in a legacy code page
            return True
        symbols = self.legend.symbols
        tokens = [token for token in re.split(r'[\s;,|"]+', text.upper()) if token not in symbols]
        words = re.findall(r"[^\W\d_]+", " ".join(tokens))
        return any(len(set(word).difference(symbols)) >= 2 for word in words)

    # Three ways to lay out a grid

    def _without_markdown(self, lines: list[Line]) -> list[Line]:
        """A Markdown table has a rule under its first row, and may have bars around it. Neither is cells."""
        table = [(number, text.strip()) for number, text in lines if "|" in text]
        if "|" not in self.legend.separators or not table:
            return lines
        dropped = set()
        if len(table) > 1 and MARKDOWN_RULE.fullmatch(table[1][1]):
            (top, header), (number, rule), *body = table
            used = {cell.strip() for _, text in (table[0], *body) for cell in text.strip("|").split("|")}
            if "-" in used and "--" not in rule and ":" not in rule:
                raise InputError(
                    f"line {number} could be the rule of a Markdown table or a row of floor. "
                    "Write a rule with --- in each cell, or write the floor as dots."
                )
            if is_blank(header) and not any(cell and self.legend.kind(cell) == FLOOR for cell in used):
                raise doubts.empty_row(top, "empty cells")
            dropped.add(number)
        framed = all(text.startswith("|") and text.endswith("|") for _, text in table)
        inside = {number: text[1:-1] for number, text in table if framed and text.count("|") > 2}
        return [(number, inside.get(number, text)) for number, text in lines if number not in dropped]

    def _typed_rows(self, lines: list[Line], separator: str) -> list[Row]:
        numbers = [number for number, _ in lines]
        rows = [self._split(text, separator) for _, text in lines]
        even = len({len(row) for row in rows}) == 1
        walls = [symbol for symbol, cell in self.legend.symbols.items() if cell == WALL]
        if not any(wall in text.upper() for _, text in lines for wall in walls):
            rows = [["space" if token == " " else token for token in row] for row in rows]
        elif not even:
            # Spaces are floor here, so a cell's column counts, and so may the spaces at either end of a line.
            drawn = dedent("\n".join(text for _, text in lines)).split("\n")
            width = max(len(text.rstrip()) for text in drawn)
            spread = separator == " " and not any(text[1::2].strip() for text in drawn)
            if all(len(text) >= width for text in drawn):
                rows = [list(text[: width : 2 if spread else 1]) for text in drawn]
        return list(zip(numbers, rows))

    def _spreadsheet_rows(self, lines: list[Line], separator: str, after_heading: bool) -> list[Row]:
        """Empty rows and columns at the edge are floor in a sheet that leaves its floor empty, and otherwise margin."""
        rows = [(number, fields(text, separator)) for number, text in lines if separator in text or text.strip()]
        filled = [(number, tokens) for number, tokens in rows if any(tokens)]
        used = [column for _, tokens in filled for column, token in enumerate(tokens) if token]
        if not used:
            raise InputError(f"there is no grid in it. {USUAL}")
        left, right = min(used), max(used) + 1
        trimmed = [(number, tokens[left:right]) for number, tokens in filled]
        symbols = doubts.symbols_in(trimmed)
        has_floor = any(token and self.legend.symbols.get(token.upper()) == FLOOR for token in symbols)
        if has_floor or ("" not in symbols and len(filled) > 1):
            return trimmed
        for number, text in self.cell_lines:
            if right < len(rows[0][1]) <= len(fields(text.rstrip(separator + ' "'), separator)):
                raise InputError(
                    f"line {number} is wider than the cells that the grid fills, so the empty columns could be floor "
                    "or margin. Put that line in one cell, or write the floor as dots."
                )
        return rows[1:] if after_heading and not any(rows[0][1]) else rows

    # Plain mistakes

    def _refuse_unknown(self, rows: list[Row], texts: dict[int, str]) -> None:
        symbols = doubts.symbols_in(rows)
        suspect = {token for token in symbols if "," in token or self.legend.read(token) is None}
        for number, tokens in rows if suspect else ():
            for column, token in enumerate(tokens, 1):
                if token not in suspect:
                    continue
                if re.match(r"\W*after\b", texts[number], re.IGNORECASE):
                    raise InputError(f"line {number}: a second grid starts with a line like 'after 1000 steps:'.")
                try:
                    if self.legend.read(token) is None:
                        raise InputError(f"unknown symbol {token[:20]!r}. {USUAL}{_offer(token, texts[number])}")
                    refuse_thousands(token)
                except InputError as error:
                    raise InputError(f"line {number}, cell {column}: {error}") from None


def _offer(token: str, line: str) -> str:
    """The `cell` line that would define a symbol, if one can."""
    if token not in line or not re.fullmatch(r'[^\s"]{1,20}', token):
        return ""
    return f" Or define it above the grid, with a line such as 'cell {token}: floor'. The kinds are {KIND_CHOICES}."


def _refuse_ragged(rows: list[Row]) -> None:
    widths = [len(tokens) for _, tokens in rows]
    usual = max(widths, key=widths.count)
    for (number, _), width in zip(rows, widths):
        if width != usual:
            other = rows[widths.index(usual)][0]
            raise InputError(
                f"line {number} has {width} cells, but line {other} has {usual}. Rows must be equally long."
            )
