"""Makes the large tables that the benchmarks import."""

import io
import json
import random
import struct
import zipfile
from collections.abc import Iterable, Iterator

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LINK = f'<Relationships><Relationship Id="x" Type="{_RELATIONS}/{{}}" Target="{{}}"/></Relationships>'
# These are the kinds of an .xlsb file's records.
_ROW, _NUMBER, _CELLS, _END_OF_CELLS, _EXTENT, _SHEET, _ENDS_OF_BOOK = 0, 5, 145, 146, 148, 156, (144, 132)

Row = dict[str, str | float]


def episodes(models: int, runs: int, tasks: int, metrics: int = 0, amounts: bool = True) -> Iterator[Row]:
    chance = random.Random(1)
    for model in range(models):
        for run in range(runs):
            for task in range(tasks):
                row: Row = {
                    "model": f"m{model}",
                    "run": run,
                    "task": f"t{task}",
                    "score": chance.randrange(2),
                }
                if amounts:
                    row |= {f"{kind}_tokens": chance.randrange(900_000) for kind in ("input", "output")}
                    row |= {"cost": round(chance.random(), 4), "seconds": round(900 * chance.random(), 2)}
                yield row | {f"x{number}": chance.randrange(10**8) for number in range(metrics)}


def as_csv(rows: Iterator[Row]) -> bytes:
    first = next(rows)
    lines = (",".join(map(str, row.values())) for own in ([first], rows) for row in own)
    return "\n".join((",".join(first), *lines)).encode()


def as_json_lines(rows: Iterable[Row]) -> bytes:
    return "\n".join(json.dumps(row, separators=(",", ":")) for row in rows).encode()


def as_json(rows: Iterable[Row]) -> bytes:
    return b"[%s]" % as_json_lines(rows).replace(b"\n", b",")


def as_workbook(rows: Iterator[Row]) -> bytes:
    def line(cells: Iterable[str | float]) -> str:
        text, number = '<c t="inlineStr"><is><t>{}</t></is></c>', "<c><v>{}</v></c>"
        return f"<row>{''.join((text if isinstance(c, str) else number).format(c) for c in cells)}</row>"

    first = next(rows)
    return workbook("".join((line(first), line(first.values()), *(line(row.values()) for row in rows))))


def workbook(rows: str, shared: str = "") -> bytes:
    """Takes the XML of one sheet's rows, and that of the texts which they share."""
    sheets = '<sheets><sheet name="x" r:id="x"/></sheets>'
    return _zipped(
        {
            "_rels/.rels": _LINK.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{_RELATIONS}">{sheets}</workbook>',
            "xl/_rels/workbook.xml.rels": _LINK.format("worksheet", "worksheets/x.xml"),
            "xl/sharedStrings.xml": f"<sst>{shared}</sst>",
            "xl/worksheets/x.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


def sparse_xlsx(rows: int, columns: int) -> bytes:
    """A sparse sheet has a number in its first cell and one in its last."""
    gap = "<c/>" * (columns - 1)
    return workbook(f'<row><c><v>1</v></c></row><row r="{rows}">{gap}<c><v>1</v></c></row>')


def sparse_ods(rows: int, columns: int) -> bytes:
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = f'<table:table-cell table:number-columns-repeated="{columns - 1}"/>'
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    sheet = row.format(1, cell) + row.format(rows - 2, gap) + row.format(1, gap + cell)
    return _zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="x">{sheet}</table:table>',
        }
    )


def sparse_xlsb(rows: int, columns: int) -> bytes:
    def record(kind: int, data: bytes = b"") -> bytes:
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(data)]) + data

    def cell(row: int, column: int) -> bytes:
        return record(_ROW, struct.pack("<I13x", row)) + record(_NUMBER, struct.pack("<I4xd", column, 1))

    name = struct.pack("<I", 1) + "x".encode("utf-16-le")
    cells = record(_CELLS) + cell(0, 0) + cell(rows - 1, columns - 1) + record(_END_OF_CELLS)
    return _zipped(
        {
            "_rels/.rels": _LINK.format("officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(_SHEET, bytes(8) + 2 * name) + b"".join(map(record, _ENDS_OF_BOOK)),
            "xl/_rels/workbook.bin.rels": _LINK.format("worksheet", "worksheets/x.bin"),
            "xl/worksheets/x.bin": record(_EXTENT, bytes(16)) + cells,
        }
    )


def _zipped(members: dict[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        for name, data in members.items():
            book.writestr(name, data)
    return file.getvalue()
