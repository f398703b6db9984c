"""Where tables start and end, on a sheet and in CSV alike."""

import openpyxl
import pytest

from tests.extractors.formats.office.ooxml_files import record_of, saved


def workbook(text):
    book = openpyxl.Workbook()
    for line in text.split("\n"):
        book.active.append([cell or None for cell in line.split(";")])
    return saved(book)


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", workbook), ("a.csv", str.encode)])
@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("Port;Cod\nOslo;1\n\nStaff\nName;Role;Age\nAnn;Cook;30", ["| Port | Cod |", "| Name | Role | Age |"]),
        ("Port;Cod\nOslo;1\n\nRome;n/a\nBari;2", ["| Port | Cod |"]),
        ("Port;Cod\nOslo;1\n\nSouth\nRome;2\nBari;3", ["| Port | Cod |"]),
        (";Cod\nOslo;1\nBari;2", ["|  | Cod |"]),
        ("Name;Role\nAnn;Cook\n\nBo;Mate\nCy;Cook", ["| Name | Role |"]),
        (
            "Owner;Ann\n" * 8 + "Day;Text;To;Sum\n1;Rent;Bo;5\n2;Pay;Cy;9",
            ["| Owner | Ann |", "| Day | Text | To | Sum |"],
        ),
    ],
)
def test_each_table_has_its_own_header(name, write, text, headers):
    lines = record_of(write(text), name).markdown().splitlines()
    assert [lines[at - 1] for at, line in enumerate(lines) if line.startswith("| ---")] == headers
