"""A table's figures are right, or they say why they cannot be given."""

import csv
import io
import json
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.tools.base import ToolError
from agent.tools.documents.numbers import read_number
from tests.support.documents import read, saved, shown, workbook

CLEAN = "Shop,Amount\nAlder,1234.5\nBirch,-20.25\nCedar,300\n"


def totals(text):
    found = re.findall(r"(?m)^(.+?): total \(sum\) (-?[\d.]+)(?![\d.]| with)", text)
    return {name: Decimal(total) for name, total in found}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", ",,"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\nBirch", "\n,\nBirch"),
        CLEAN.replace("\nBirch", "\n\nShop,Amount\nBirch"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales report\nFirst quarter,\n\n" + CLEAN,
        "Exported:,2024-03-01\nPages:,1\n" + CLEAN,
        CLEAN + "Total,1514.25\n",
        CLEAN + "\nGrand total:,1514\nAverage,504.75\n",
        CLEAN + "Average,504.75\n",
        CLEAN + ",1514.25\n",
        CLEAN + "\nSource: our own survey\n",
        CLEAN.replace("\nAlder", "\nTotal,1514.25\nAlder"),
        CLEAN.replace("\nCedar", "\nSubtotal,1214.25\nCedar") + "Total,1514.25",
        CLEAN.replace("Cedar", "Max"),
        CLEAN.replace("Birch", "Average"),
        CLEAN.replace("-20.25", "−20.25"),
        'Shop,Amount\nAlder,"$1,234.50"\nBirch,($20.25)\nCedar,300\n',
        "Shop;Amount\nAlder;1.234,50 €\nBirch;20,25-\nCedar;300,- €\nSumme;1.514,25 €\n",
        "Shop;Amount\nAlder;1\u202f234,5\nBirch;-20,25\nCedar;300\n",
        "Shop;Amount\nAlder;1'234.5\nBirch;-20.25\nCedar;3e2\n",
        "Amount\n1234,5\n-20,25\n300\n",
        "Sales report\nAmount\n1234,5\n-20,25\n300\n",
    ],
)
def test_a_table_gives_the_same_figures_however_it_is_saved(text):
    result = shown("sales.csv", text)
    assert totals(result) == {"Amount": Decimal("1514.25")}
    assert "has 3 rows" in result
    assert "mean (average) 504.75" in result


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "n;v\na;1.234\nb;2.500\nc;12",
            "15.734 with a decimal point but 3746 with a decimal comma",
        ),
        ("n,v\na,1,234\nb,12\nc,13", "row 2 has 3 cells where 2 are expected"),
        ("n,v\na,$5\nb,€6", "mixes $ and €"),
        ("n,v\na,5 kg\nb,600 g", "mixes g and kg"),
        ("n,v\na,1.2k\nb,900", "mixes plain numbers and k"),
        ("Currency,v\nUSD,5\nEUR,6", "mixes EUR and USD"),
        ("n,v\nShell,300\nTotal,200\nBP,250", "750 with, or 550 without"),
        ("n,v\nUSA,100\nEast,20\nWest,30\nSouth,50", "200 with, or 100 without"),
        ("n,v\nNorth,5\n,5\nSouth,2\n,7", "19 with, or 12 without"),
        ("v\n1\n5\n7\n13", "26 with, or 13 without"),
    ],
)
def test_no_plain_total_is_given_where_it_could_be_wrong(text, message):
    result = shown("t.csv", text)
    assert message in result
    assert totals(result) == {}


@pytest.mark.parametrize(
    ("text", "total", "caveat"),
    [
        ("n,v\na,5\nb,about 7\nc,6", 11, "leaves out 1 unreadable cell (“about 7” in row 3)"),
        ("n,v\na,5\nb,7²\nc,6", 11, "leaves out 1 unreadable cell"),
        ("n,v\na,5\nb,n/a\nc,6", 11, "no value in 1 other row"),
        ("n,v,w\na,5\nb,7,x\nc,6,y", 18, "row 2 is short of cells"),
        ("Rent,900\nFood,300", 1200, "no header row was found"),
        ("Item,2024\na,1\nb,5", 6, "row 1 is taken to be the header"),
        ("Unit,v\nkg,1\nlitre,5", 6, "do not all have the same Unit"),
    ],
)
def test_a_caveat_is_in_the_same_line_as_its_total(text, total, caveat):
    (line,) = (line for line in shown("t.csv", text).splitlines() if "total (sum)" in line)
    assert list(totals(line).values()) == [total]
    assert caveat in line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n;v;w\na;1.234;0,5\nb;2.500;1,5", {"v": 3734, "w": 2}),
        ('n,v\na,"1,234"\nb,12', {"v": 1246}),
        ("n,v\na,1.250\nb,12", {"v": 13.25}),
        ('n,v\na,"1,23,456"\nb,4', {"v": 123460}),
        ("Order ID,Year,Zip,Number of pets\n7,2020,10001,1\n8,2024,10002,2", {"Number of pets": 3}),
        ("Branch,Period,Rent\n007,2020,1950\n012,2021,2000\n013,2022,2050", {"Rent": 6000}),
        ("When,Lines of code\n3 May,10\n4 May,20", {"Lines of code": 30}),
        ("Country,2020,2021\nA,1,2\nB,3,5", {"2020": 4, "2021": 7}),
        (",2020,2021\nA,1,2\nB,3,5", {"2020": 4, "2021": 7}),
        (",Q1,Q2\nShop,Sold,Sold\na,1,2\nb,5,6", {"Q1 Sold": 6, "Q2 Sold": 8}),
        ("Who,Sales,Costs\nShop,Net,Gross\na,1,2\nb,5,6", {"Sales Net": 6, "Costs Gross": 8}),
        ("n,v,w\nAnn,absent,absent\nBob,1,2\nCy,5,6", {"v": 6, "w": 8}),
        ("n,Mass\n,kg\na,1\nb,5", {"Mass kg": 6}),
        ("Account,12345\nBalance,900\nn,a,b,c\nx,1,,\ny,5,,", {"a": 6}),
        ("n,v\nx,\ny,\nz,3\nq,\nr,4" + "\ns," * 20, {"v": 7}),
        ("a,v\nx,1\ny,5\n\nCosts\nb,w\nx,10\ny,50", {"v": 6, "w": 60}),
        ("n,v,w\nWorld,60,6\nA,10,1\nB,20,3\nC,30,2", {"v": 60, "w": 6}),
        ("n,v\na,0.1\nb,0.2\nc,1" + "0" * 29, {"v": Decimal("1" + "0" * 29 + ".3")}),
    ],
)
def test_columns_and_headers_are_recognised(text, expected):
    assert totals(shown("t.csv", text)) == expected


@pytest.mark.parametrize("cell", ["2024-01-15", "1.2.2024", "1-2", "1:30", "1,2,3", "A12", "--5"])
def test_what_is_not_a_number(cell):
    assert read_number(cell) is None


@settings(max_examples=60)
@given(
    cents=st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=3),
    style=st.sampled_from([",.", ".,", " ,", "'."]),
    pattern=st.sampled_from(["{}", "{} €", "EUR {}"]),
    separator=st.sampled_from(",;\t"),
    title=st.booleans(),
    total_row=st.booleans(),
)
def test_any_mixture_of_habits_gives_the_exact_total(
    cents, style, pattern, separator, title, total_row
):
    def typed(value):
        digits = f"{Decimal(value).scaleb(-2):,.2f}".translate(str.maketrans(",.", style))
        return pattern.format(digits)

    rows = [["Report"], []] * title + [["Shop", "Amount"]]
    rows += [[f"Shop {n}", typed(value)] for n, value in enumerate(cents)]
    rows += [["Total", typed(sum(cents))]] * total_row
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    assert totals(shown("t.csv", text.getvalue())) == {"Amount": Decimal(sum(cents)) / 100}


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*',,;\n\n\n -"', "1", "2020", "2,5", "a", "Total"]), max_size=30))
def test_any_text_is_read_or_refused_for_a_known_cause(pieces):
    try:
        assert read("t.csv", "".join(pieces), "a 2020").sources
    except ToolError as error:
        assert re.search("is empty|quotation mark", str(error))


def test_an_unclosed_quote_is_refused_rather_than_swallowing_rows():
    with pytest.raises(ToolError, match="from line 3: a quotation mark"):
        read("t.csv", 'n,v\na,1\n"b,2\nc,3\n')


SALES = [(f"Item{n}", ["North", "North East", "south"][n % 3], 2020 + n % 2, n) for n in range(900)]
LONG = "Item,Region,Year,Units\n" + "\n".join(",".join(map(str, row)) for row in SALES)


def test_a_long_table_gives_figures_for_all_rows_and_shows_the_matching_ones():
    result = read("sales.csv", LONG, "Item777")
    text = "\n".join(source.passage for source in result.sources)
    assert "900 rows and 4 columns: Item, Region, Year, Units" in text
    assert totals(text) == {"Units": sum(range(900))}
    assert "maximum (highest) 899 (Item899" in text
    assert "Item: Item777; Region: North; Year: 2021; Units: 777" in text
    assert "only a part" in result.text
    assert "never count or add up" in result.text


def test_rows_that_the_query_names_are_counted_and_added_up():
    text = shown("sales.csv", LONG, "units sold in the north east in 2021")
    found = {frozenset(re.findall(r"North East|North|2021", k)): v for k, v in totals(text).items()}
    both = [units for _, region, year, units in SALES if (region, year) == ("North East", 2021)]
    assert found[frozenset({"North East", "2021"})] == sum(both)
    assert found[frozenset({"North East"})] == sum(range(1, 900, 3))
    assert frozenset({"North"}) not in found
    assert "Number of rows where Region is North East: 300." in text


def test_two_large_groups_are_both_added_up():
    text = "Region,v\n" + "North,1\n" * 600 + "South,2\n" * 2000
    found = totals(shown("t.csv", text, "north against south"))
    assert (found["v where Region is North"], found["v where Region is South"]) == (600, 4000)


@pytest.mark.parametrize(
    ("query", "period", "total"),
    [("march", "March", 900), ("in March 2024?", "March 2024", 600), ("2024", "2024", 2100)],
)
def test_a_month_or_a_year_chooses_rows_by_date(query, period, total):
    text = "Day,v\n" + "2023-03-05,1\n2024-03-09,2\n2024-04-03,5\n" * 300
    assert totals(shown("t.csv", text, query))[f"v where Day is in {period}"] == total


def test_a_group_says_when_rows_have_no_label():
    text = shown("t.csv", "Region,Town,v\nNorth,a,1\n,b,2\nSouth,c,9", "north")
    assert "v where Region is North (not counting 1 row with no Region): total (sum) 1," in text


def test_the_column_that_is_asked_for_is_shown_in_a_wide_table():
    names = [f"measure{n}" for n in range(150)]
    text = "\n".join([",".join(names), *[",".join(map(str, range(150)))] * 20])
    result = shown("wide.csv", text, "sum of measure140")
    assert totals(result)["measure140"] == 2800
    assert len(result) < 6000


def test_the_same_table_in_other_formats():
    rows = [["Shop", "Amount"], ["Alder", 1234.5], ["Birch", -20.25], ["Cedar", 300]]
    records = [{"Shop": shop, "Amount": amount} for shop, amount in rows[1:]]
    files = {
        "t.json": json.dumps({"title": "Sales", "data": {"rows": records}}),
        "rows.json": json.dumps(rows),
        "t.jsonl": "\n".join(map(json.dumps, records)),
        "t.txt": CLEAN.replace(",", "\t").encode("utf-16"),
        "t.md": "# Sales\n\n" + CLEAN.replace(",", "|").replace("Amount", "Amount\n---|---"),
        "t.xlsx": saved(workbook(Sales=[["Report"], [], *([None, *row] for row in rows)])),
    }
    for name, data in files.items():
        assert totals(shown(name, data)) == {"Amount": Decimal("1514.25")}, name


def test_a_formula_with_no_saved_value_is_not_taken_for_zero():
    rows = [["n", "v", "double"], ["a", 1, "=B2*2"], ["b", 5, 10], ["Total", "=SUM(B2:B3)"]]
    text = shown("t.xlsx", saved(workbook(Sheet=rows)))
    assert totals(text) == {"v": 6}
    assert "double has no total, because row 2 is a formula with no saved value" in text


@pytest.mark.parametrize(("value", "expected"), [(0, {}), (2, {"v": 12})])
def test_a_saved_value_is_used_unless_it_is_a_placeholder(value, expected):
    import xlsxwriter  # comes with python-pptx

    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["v", 10])
        sheet.write_formula("A3", "=1+1", None, value)
    assert totals(shown("t.xlsx", buffer.getvalue())) == expected


def test_a_sheet_is_read_as_it_is_shown():
    book = workbook(
        S=[["n", "Share", "Cost", "Mass"], ["a", 0.07, 5, 1.234], ["b", 0.5, 6, 0.1 * 3]]
    )
    for cell, shape in {"B2": "0%", "B3": "0%", "C2": '"$"0', "C3": "0 [$€-407]"}.items():
        book["S"][cell].number_format = shape
    text = shown("t.xlsx", saved(book))
    assert totals(text) == {"Share": 57, "Mass": Decimal("1.534")}
    assert "Share: 7%" in text
    assert "Cost has no total, because it mixes $ and €" in text
