"""Finding the formulas of an .xlsx workbook that no spreadsheet program has calculated.

A library that writes a formula stores no value for it, or 0, and asks for a calculation when the
workbook is next opened. calamine shows neither, so the workbook's own XML is read here.
"""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from xml.etree import ElementTree


def first_uncalculated(
    path: Path, sheet: str, columns: Collection[int], first_row: int
) -> str | None:
    """Give the address, such as D2, of such a formula in these columns, counted from 0."""
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return None
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        content = archive.read(_part_of(sheet, book, archive))
    is_pending = any(
        settings.get("fullCalcOnLoad") in ("1", "true") for settings in book.iterfind("{*}calcPr")
    )
    zeros: dict[int, str | None] = {}
    formula = rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*)>\s*<(?:\w+:)?f\b(.*?)</(?:\w+:)?c>'
    for cell in re.finditer(formula, content, re.DOTALL) if re.search(rb"f[ >/]", content) else ():
        column, address = _column_number(cell[1]), (cell[1] + cell[2]).decode()
        if column not in columns or int(cell[2]) < first_row:
            continue
        value = re.search(rb"<(?:\w+:)?v>([^<]+)", cell[4])
        # A formula that gave empty text is marked as text.
        if value is None and (is_pending or b't="str"' not in cell[3]):
            return address
        if value and value[1] != b"0":
            zeros[column] = None  # The writer gave this column its values.
        else:
            zeros.setdefault(column, address)
    return next(filter(None, zeros.values()), None) if is_pending else None


def _part_of(sheet: str, book: ElementTree.Element, archive: zipfile.ZipFile) -> str:
    (entry,) = (each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target.removeprefix("/") if target.startswith("/") else f"xl/{target}"


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
