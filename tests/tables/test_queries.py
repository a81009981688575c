"""An office worker's questions, each with a reference query and an answer worked out here."""

import datetime
import random
import re
import statistics
from collections import Counter, namedtuple
from decimal import Decimal

import pytest

from agent.tools.base import ToolError
from agent.turn import number_sources
from tests.support.tables import one, query, rows

Sale = namedtuple("Sale", "order day region shop product units revenue returned")
chance = random.Random(7)
SALES = [
    Sale(
        7000 + n,
        datetime.date(2025, 1, 1) + datetime.timedelta(chance.randrange(365)),
        chance.choice(["North", "South", "East", "West"]),
        f"S{chance.randrange(1, 10):02}",
        chance.choice(["Kettle", "Fan", "Lamp", "Iron", "Heater"]),
        chance.randrange(1, 40),
        Decimal(chance.randrange(100, 400_000)) / 100,
        chance.choice(["yes", "no", "no", "no"]),
    )
    for n in range(600)
]
TOWNS = {f"S{n:02}": ["Ashby", "Belton", "Crewe"][n % 3] for n in range(1, 10)}
FILES = {
    "sales.csv": "Order,Date,Region,Shop,Product,Units Sold,Revenue,Returned\n"
    + "\n".join(
        f'{s.order},{s.day:%d/%m/%Y},{s.region},{s.shop},{s.product},{s.units},"${s.revenue:,}",{s.returned}'
        for s in SALES
    ),
    "shops.csv": "Shop,Town,Staff\n" + "\n".join(f"{k},{v},2" for k, v in TOWNS.items()),
}


def revenue(keep=lambda sale: True):
    return float(sum(sale.revenue for sale in SALES if keep(sale)))


def units(keep):
    return sum(sale.units for sale in SALES if keep(sale))


def ranked(key, value="revenue"):
    sums = Counter()
    for sale in SALES:
        sums[key(sale)] += getattr(sale, value)
    return [[name] for name, _ in sums.most_common()]


MARCH = units(lambda s: s.day.month == 3)
QUARTERS = [sum(s.revenue for s in SALES if (s.day.month + 2) // 3 == q) for q in (1, 2)]
REFERENCE = {
    "total": ("SELECT sum(Revenue) FROM sales", [[revenue()]]),
    "best group": (
        "SELECT Region FROM sales GROUP BY 1 ORDER BY sum(Revenue) DESC LIMIT 1",
        ranked(lambda s: s.region)[:1],
    ),
    "count above": (
        'SELECT count(*) FROM sales WHERE "Units Sold" > 30',
        [[sum(s.units > 30 for s in SALES)]],
    ),
    "top three": (
        "SELECT Product FROM sales GROUP BY 1 ORDER BY sum(Revenue) DESC LIMIT 3",
        ranked(lambda s: s.product)[:3],
    ),
    "two filters": (
        "SELECT sum(Revenue) FROM sales WHERE Product = 'kettle' AND Region = 'NORTH'",
        [[revenue(lambda s: (s.product, s.region) == ("Kettle", "North"))]],
    ),
    "percentage": (
        "SELECT round(100 * count(*) FILTER (Returned = 'yes') / count(*), 2) FROM sales",
        [[round(sum(s.returned == "yes" for s in SALES) / 6, 2)]],
    ),
    "median": (
        "SELECT median(Revenue) FROM sales",
        [[float(statistics.median(s.revenue for s in SALES))]],
    ),
    "month": ('SELECT sum("Units Sold") FROM sales WHERE month(Date) = 3', [[MARCH]]),
    "all but": (
        "SELECT sum(Revenue) FROM sales WHERE Region <> 'west'",
        [[revenue(lambda s: s.region != "West")]],
    ),
    "distinct": ("SELECT count(DISTINCT Shop) FROM sales", [[9]]),
    "fewest": (
        'SELECT Product FROM sales GROUP BY 1 ORDER BY sum("Units Sold") LIMIT 1',
        ranked(lambda s: s.product, "units")[-1:],
    ),
    "each group": (
        "SELECT Region, sum(Revenue) FROM sales GROUP BY Region",
        [[r, revenue(lambda s, r=r: s.region == r)] for r in ("East", "North", "South", "West")],
    ),
    "difference": (
        "SELECT sum(Revenue) FILTER (quarter(Date) = 1) - sum(Revenue) FILTER (quarter(Date) = 2) "
        "FROM sales",
        [[float(QUARTERS[0] - QUARTERS[1])]],
    ),
    "count of a test": (
        "SELECT count(Returned = 'yes'), count(Region = 'East' AND Returned = 'no') FROM sales",
        [
            [
                sum(s.returned == "yes" for s in SALES),
                sum(s.region == "East" and s.returned == "no" for s in SALES),
            ]
        ],
    ),
    "filtered mean": (
        "SELECT round(avg(Revenue), 3) FROM sales WHERE Returned = 'no'",
        [[float(round(statistics.mean(s.revenue for s in SALES if s.returned == "no"), 3))]],
    ),
    "join and rank": (
        "SELECT Town FROM sales JOIN shops USING (Shop) GROUP BY 1 "
        "ORDER BY sum(Revenue) DESC LIMIT 1",
        ranked(lambda s: TOWNS[s.shop])[:1],
    ),
    "join and filter": (
        'SELECT sum(a."Units Sold") FROM sales a JOIN shops b ON a.Shop = b.Shop '
        "WHERE b.Town = 'Crewe'",
        [[units(lambda s: TOWNS[s.shop] == "Crewe")]],
    ),
}


@pytest.mark.parametrize("kind", REFERENCE)
def test_a_reference_query_gives_the_exact_answer_with_no_caveat(kind):
    sql, expected = REFERENCE[kind]
    table = query(FILES, sql).table
    assert ([list(row) for row in table.rows], table.caveats) == (expected, ())


@pytest.mark.parametrize(
    "sql",
    [
        "```sql\nselect sum(`Units Sold`) from `sales` where MONTH(date) = 3;\n```",
        "SELECT SUM([Units Sold]) FROM [sales] WHERE strftime('%m', Date) = '03'",
        "SELECT SUM(Units Sold) FROM sales.csv WHERE Date LIKE '2025-03%'",
        "SELECT SUM(units_sold) FROM 'sales.csv' WHERE substr(Date, 6, 2) = '03'",
        "SELECT SUM('Units Sold') FROM Sales WHERE monthname(Date) = \"march\"",
        "SELECT TOP 1 SUM(s.UnitsSold) FROM sales s WHERE month(s.Date) = 3 -- March",
        "SELECT SUM(Units Sold) FROM sales WHERE month(Date) = 'March' AND Order > 0",
        "SELECT SUM(units_sold) FROM sales WHERE Date = '2025-03' "
        "AND (Returned = 1 OR Returned = 'false')",
        "SELECT SUM(units_sold) FROM sales WHERE DATE_FORMAT(Date, '%Y-%m') = '2025-03'",
        "WITH sales AS (FROM sales WHERE EXTRACT(MONTH FROM Date) = 3) "
        "SELECT sum(units_sold) FROM sales",
    ],
)
def test_what_has_one_meaning_is_read_however_it_is_written(sql):
    assert one(FILES, sql) == MARCH


def test_a_column_named_for_a_year_is_not_a_constant():
    text = "Country,2020,2021\nA,1,2\nB,3,9"
    assert rows(text, "SELECT sum(2020), max(2021 - 2020) FROM t") == [[4, 6]]


def test_an_empty_cell_is_not_yes():
    text = "n,Returned\n1,yes\n2,\n3,"
    assert one(text, "SELECT count(*) FROM t WHERE Returned != 'yes'") == 2
    assert one(text, "SELECT count(*) FROM t WHERE Returned = ''") == 2
    assert one(text, "SELECT count(Returned) FROM t") == 1


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT sum(Revnue) FROM sales", "The nearest is Revenue. The columns are: Order, Date"),
        ("SELECT * FROM sale", "The nearest is sales. The tables are: sales, shops."),
        ("SELECT Town FROM sales", "is in the table shops"),
        ("SELECT count(*) FROM sales WHERE Product = 'kettles'", "The nearest is “Kettle”"),
        ("SELECT count(*) FROM sales WHERE Region <> 'Wset'", "The nearest is “West”"),
        ("SELECT count(*) FROM sales WHERE Region = 'Crewe'", "a value of Town in shops"),
        ("SELECT sum(Region) FROM sales", "Region is text"),
        ("SELECT Revenue / (Order - Order) FROM sales", "Division by zero"),
        ("SELECT sum(Revenue FROM sales", "not valid SQL"),
        ("SELECT to_char(Date, 'YYYY') FROM sales", "not DuckDB's SQL"),
        ("SELECT 6 * 7", "reads no table"),
        ("SELECT 'Made up' FROM sales", "shows nothing from the table"),
        ("", "one SELECT"),
    ],
)
def test_an_error_names_the_cause_and_holds_no_query_to_copy(sql, message):
    with pytest.raises(ToolError) as refusal:
        query(FILES, sql)
    assert message in str(refusal.value)
    assert not re.search("SELECT .* FROM", str(refusal.value))


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT count(*) FROM sales WHERE Region = 'Mars'", "“North”"),
        ("SELECT * FROM sales WHERE Product LIKE '%sofa%'", "“Kettle”"),
        ("SELECT sum(Revenue) FROM sales WHERE year(Date) = 1999", "Date holds 2025-01-0"),
        ("SELECT Town FROM shops ORDER BY Staff DESC LIMIT 1", "There is a tie"),
        ("SELECT sum(Staff) FROM sales JOIN shops USING (Shop)", "Staff is counted more than once"),
        ("SELECT * FROM sales", "has 600 rows; only the first"),
    ],
)
def test_a_result_says_what_could_mislead(sql, said):
    assert said in query(FILES, sql).text


def test_numbers_kept_as_text_are_said_to_sort_as_text():
    assert "is text" in query("n,Place\na,9th\nb,10th", "SELECT max(Place) FROM t").text


def test_rows_that_go_into_two_parts_of_a_query_are_counted_once():
    parts = [f"(SELECT count(*) FROM sales WHERE month(Date) <= {month})" for month in (3, 2)]
    table = query(FILES, f"SELECT {' - '.join(parts)}").table
    assert table.rows_in == sum(sale.day.month <= 3 for sale in SALES)


def test_a_result_is_a_source_of_its_own():
    north, south = (
        query(FILES, f"SELECT Region, count(*) AS n FROM sales WHERE Region = '{name}' GROUP BY 1")
        for name in ("North", "South")
    )
    size = sum(sale.region == "North" for sale in SALES)
    assert north.sources[0].passage == f"| Region | n |\n|---|---|\n| North | {size} |"
    assert (north.sources[0].title, north.table.rows_in) == ("sales.csv", size)
    assert [s.n for s in number_sources(north.sources + south.sources, [])] == [1, 2]


@pytest.mark.parametrize(
    ("select", "given"),
    [
        (
            "round(sum(Revenue) * 1.175, 2) FROM sales WHERE Revenue > 5000 LIMIT 3",
            {"1.175", "5000"},
        ),
        ("100.0 * sum(CASE WHEN month(Date) = 3 THEN 1 ELSE 0 END) / count(*) FROM sales", set()),
        (
            "Shop, quantile_cont(Revenue, 0.9) FROM sales WHERE Shop > 'S03' GROUP BY 1 ORDER BY 2",
            set(),
        ),
        (
            "Shop, 4200, '77' FROM sales WHERE Date < '2025-06-01' AND Revenue > -5",
            {"4200", "77", "-5"},
        ),
        ("count(*) * 0 + 31 FROM sales", {"31"}),
    ],
)
def test_the_numbers_that_a_model_could_have_made_up_are_listed(select, given):
    assert set(query(FILES, f"SELECT {select}").table.given) == given


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT Town FROM t WHERE Shop = 'St Mary's'", [["Ashby"]]),
        ("SELECT SUM('Staff') FROM staff", [[14]]),
        ("SELECT Town FROM t GROUP BY 2 ORDER BY count(*) DESC LIMIT 1", [["Ashby"]]),
        ("SELECT Town, count(*) FROM t GROUP BY 2 ORDER BY 2 LIMIT 1", [["Crewe", 1]]),
        ('SELECT sum(Staff) FROM t JOIN staff ON "Shop" = "Shop" WHERE Town = \'Ashby\'', [[5]]),
    ],
)
def test_a_slip_that_can_mean_only_one_thing_is_read_as_meant(sql, expected):
    files = {
        "t.csv": "Shop,Town\nSt Mary's,Ashby\nQuay,Ashby\nMill,Crewe\n",
        "staff.csv": "Shop,Staff\nSt Mary's,2\nQuay,3\nMill,9\n",
    }
    assert rows(files, sql) == expected


def test_a_range_of_words_is_pointed_out():
    result = query(FILES, "SELECT count(*) FROM sales WHERE Product BETWEEN 'Fan' AND 'Iron'")
    assert "dictionary" in result.text
