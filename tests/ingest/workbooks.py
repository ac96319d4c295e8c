"""Made-up workbooks, saved as people save them."""

import io
import random
from datetime import date

import xlsxwriter


def workbook(sheets):
    """The bytes of a workbook with these sheets, each a list of rows."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def messy_patients(count=40):
    draw = random.Random(0)
    return [
        [
            number + 1,
            f"Patient {'ABCDEFGH'[number % 8]} {'XYZVW'[number // 8]}",
            draw.choice(["St Mary", "St Mary", "ST MARY", "North"]),
            date(2021, 1 + number % 12, 1 + number % 28),
            999 if number == 5 else draw.randrange(20, 90),
            1 + number % 2,
            1 + number % 3 // 2,
            [1, 2, "1,3", "2, 3", 3][number % 5],
            ["2,5", 4.125, "<0.5", "3.1 H", "not done"][number % 5],
            draw.randrange(60, 400),
            draw.randrange(10, 60) / 10,
            draw.randrange(2, 15),
            draw.randrange(1, 40),
            1 if number % 4 == 0 else 2,
        ]
        for number in range(count)
    ]


def messy_registry():
    """A title, two header rows, coded answers, several codes in a cell, a total and a key."""
    groups = ["No.", "Patient", "", "", "", "", "History", "", "Day 1", "", "Day 3", "", "Outcome"]
    names = [
        *("", "Name", "Hospital", "Date of sepsis", "Age", "Sex", "Diabetes", "Infection site"),
        *("Lactate (mmol/L)", "Creatinine", "Lactate (mmol/L)", "SOFA", "Length of stay"),
        "28-day mortality",
    ]
    foot = [
        ["Total", *[""] * 11, 812],
        [],
        ["Key"],
        ["1 = yes, 2 = no"],
        ["Sex", "1 = male, 2 = female"],
        ["Infection site: 1 = lung, 2 = urine, 3 = abdomen"],
    ]
    return workbook({"Data": [["Sepsis audit"], [], groups, names, *messy_patients(), *foot]})
