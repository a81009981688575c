from decimal import Decimal

import pytest

from agent.checks.rounding import rounds
from agent.text.dates import read_date
from agent.text.number_words import is_count
from agent.text.numbers import month_figures, read_figures
from agent.text.numerals import read_number
from agent.text.units import CLOCK, UNITS, agree, units_in
from agent.tools.units import convert


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("8,849", "8849"),
        ("8\u202f849", "8849"),
        ("384{,}400", "384400"),
        ("1,23,456", "123456"),
        ("1.234.567", "1234567"),
        ("1.234,5", "1234.5"),
        ("3,14", "3.14"),
        ("0,125", "0.125"),
        (".5", "0.5"),
        ("−89.2 °C", "-89.2"),
        ("-$5", "-5"),
        ("minus 40", "-40"),
        ("3.7 million", "3700000"),
        ("$5m", "5000000"),
        ("£2.1bn", "2100000000"),
        ("10k", "10000"),
        ("2 dozen", "24"),
        ("6.02e23", "6.02e23"),
        ("3 × 10⁸", "3e8"),
        (r"6.67 \times 10^{-11}", "6.67e-11"),
        ("3/4", "0.75"),
        ("1 1/2", "1.5"),
        ("2½", "2.5"),
        ("twenty-five", "25"),
        ("two hundred and five", "205"),
        ("three thousand two hundred", "3200"),
        ("half a million", "500000"),
        ("two and a half", "2.5"),
        ("a dozen", "12"),
        ("a fifth", "0.2"),
        ("three-quarters", "0.75"),
        ("twice", "2"),
        ("twenty-first", "21"),
        ("2 hours and 30 minutes", "2.5"),
        ("5 ft 6 in", "5.5"),
    ],
)
def test_a_number_is_read_however_it_is_written(text, value):
    assert [figure.value for figure in read_figures(text)] == [Decimal(value)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1939-1945", [1939, 1945]),
        ("5 - 3", [5, 3]),
        ("By May 5 300,000 had left", [5, 300000]),
        ("29.05.1953", [29, 5, 1953]),
        ("entre veinte y treinta de los años", [20, 30]),
        ("Una de las casas es un cien por ciento", [100]),
        ("四川省的千叶豆腐一直很好", []),
        ("1,2,3", [1, 2, 3]),
        ("20/7/1969", [20, 7, 1969]),
        ("two and three", [2, 3]),
        ("someone often attends", []),
    ],
)
def test_neighbouring_numbers_stay_apart(text, values):
    assert [figure.value for figure in read_figures(text)] == values


@pytest.mark.parametrize(
    ("text", "exact", "fair"),
    [
        ("1.28", "1.28222", True),
        ("1.29", "1.28222", False),
        ("238,854", "238854.68", True),
        ("384,000", "384400", True),
        ("300,000", "299792.458", True),
        ("400,000", "384400", False),
        ("about 400,000", "384400", True),
        ("about 100", "149", False),
        ("120", "124", False),
        ("over 8,000", "8849", True),
        ("over 9,000", "8849", False),
        ("nearly 9,000", "8849", True),
        ("3.7 million", "3712345", True),
        ("3.7 billion", "3712345", False),
        ("1950", "1952", False),
        ("the 1950s", "1952", True),
        ("0", "0.3", False),
        ("15511210043330985984000001", "15511210043330985984000000", False),
    ],
)
def test_rounding_is_allowed_as_far_as_the_wording_admits(text, exact, fair):
    (figure,) = read_figures(text)
    assert rounds(figure, Decimal(exact)) is fair


def test_the_sizes_of_units_are_the_converters():
    first_of_kind = {}
    for unit in UNITS.values():
        if unit.kind not in ("", "dollars"):
            base = first_of_kind.setdefault(unit.kind, unit)
            name = {"gallon": "US gallon", "day": "days"}.get(unit.name, unit.name)
            expected = convert(Decimal(7), name, base.name)
            assert unit.convert(Decimal(7), base) == pytest.approx(expected), name


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("Der Turm ist 1.234 Meter hoch.", "1234", "m"),
        ("Das Paket ist 1,234 kg schwer.", "1.234", "kg"),
        ("The tower is 1,234 m tall.", "1234", "m"),
        ("Der Umsatz ist 2,3 Mio. Euro.", "2.3e6", "euro"),
        ("Die Schulden sind 2 Billionen Dollar.", "2e12", "dollar"),
        ("Sie ist viermal so alt wie er.", "4", None),
        ("Er ist nach einundzwanzig Tagen zurück.", "21", "day"),
        ("La deuda es de 3 mil millones de euros.", "3e9", "euro"),
        ("El río tiene doscientos treinta y cinco kilómetros.", "235", "km"),
        ("Subió un 12,5 por ciento en el año.", "12.5", "%"),
        ("Le pont mesure 1\u202f234,5 mètres.", "1234.5", "m"),
        ("Le coût est de 1,2 milliard d'euros.", "1.2e9", "euro"),
        ("Elle est morte à quatre-vingt-dix-sept ans.", "97", "year"),
        ("Le lac est de 25 kilomètres carrés.", "25", "km²"),
        ("A ponte tem vinte e cinco quilômetros e é nova.", "25", "km"),
        ("Il lago è profondo duemilatrecento metri.", "2300", "m"),
        ("Бюджет составил 12,5 млн рублей.", "12.5e6", "rouble"),
        ("Город в двадцати пяти километрах.", "25", "km"),
        ("Это было в 1969 году.", "1969", None),
        ("面积3.5万平方公里", "35000", "km²"),
        ("山高8849m的峰", "8849", "m"),
        ("全长5千米", "5", "km"),
        ("增长了百分之三十", "30", "%"),
        ("气温-5℃", "-5", "°C"),
        ("价格是两万五", "25000", None),
        ("人口は1億2000万人です", "1.2e8", None),
        ("値段は１２，３４５円です", "12345", "yen"),
        ("売上は2億5千万ドルだ", "2.5e8", "dollar"),
        ("عدد السكان ٣٫٥ مليون", "3.5e6", None),
        ("Es war am 3. März in der Stadt.", "3", "day of Mar"),
        ("Es el 5 de mayo.", "5", "day of May"),
        ('The film "Die Frau aus dem Meer und der Wald" sold 1,234 copies.', "1234", None),
        ("他们得了68分", "68", None),
        ("It has 50K users", "50000", None),
        ("It is 5 MW", "5", "MW"),
        ("It is 5 mW", "5", "mW"),
        ("It is 1.2 gigawatts", "1.2", "GW"),
        ("It is 30 kilowatt-hours", "30", "kWh"),
        ("It is 400 µg", "400", "mcg"),
        ("It is 16GB", "16", "GB"),
        ("It is 220 Calories", "220", "kcal"),
        ("It is 32 pounds per square inch", "32", "psi"),
        ("It is USD 30", "30", "dollar"),
        ("She baked 3 pies", "3", None),
    ],
)
def test_a_number_has_one_meaning_in_its_language(text, value, unit):
    (figure,) = read_figures(text)
    assert (figure.value, figure.unit and figure.unit.name) == (Decimal(value), unit)
    assert figure.scale == 1000 or all(other.unit != figure.unit for other in figure.others)
    assert text[figure.start : figure.end] == figure.text


def test_both_marks_are_kept_until_something_settles_it():
    def values(*arguments):
        return {reading.value for reading in read_figures(*arguments)[0].readings}

    assert values("1.234") == {Decimal("1.234"), 1234}
    assert values("1.234", "de") == values("1.234 | 5,5") == {1234}
    assert values("1.234", "en") == values("1.234 | 5.5") == {Decimal("1.234")}


@pytest.mark.parametrize(
    "text", ["2:30 pm", "2.30 p.m.", "14:30", "14h30", "14.30 Uhr", "午後2時半", "下午2点30分"]
)
def test_a_time_of_day_is_one_figure(text):
    assert [(f.value, f.unit) for f in read_figures(text)] == [(14 * 60 + 30, CLOCK)]


def test_morning_is_not_afternoon_unless_it_is_left_open():
    def minutes(text):
        return {r.value for r in read_figures(text)[0].readings if r.unit == CLOCK}

    assert (minutes("2:30 am"), minutes("02:30"), minutes("2:30")) == ({150}, {150}, {150, 870})


def test_words_in_other_languages():
    assert [f.value for f in month_figures("Это было в июле, а не 3 мая.")] == [7, 5]
    assert UNITS["mile"] in units_in("Wie viel ist das in Meilen?")
    assert is_count("sieben") and not is_count("eine")
    assert agree(UNITS["ton"], UNITS["tonne"]) and not agree(UNITS["kW"], UNITS["kWh"])


@pytest.mark.parametrize(
    ("text", "by_point", "by_comma", "unit"),
    [
        ("1,234", "1234", "1.234", ""),
        ("$1,200", "1200", None, "$"),
        ("1.234,50 €", None, "1234.5", "€"),
        ("(12)", "-12", "-12", ""),
        ("2,3 Mio. €", None, "2.3e6", "€"),
        ("$5m", "5e6", "5e6", "$"),
        ("5 m", "5", "5", "m"),
        ("１２．５％", "12.5", None, "%"),
    ],
)
def test_a_text_that_is_one_number(text, by_point, by_comma, unit):
    expected = (by_point and Decimal(by_point), by_comma and Decimal(by_comma), unit)
    assert read_number(text) == expected


@pytest.mark.parametrize("text", ["3 May", "5 pm", "4th", "1,2,3", "5²", "n/a", "12 and 13"])
def test_a_text_that_is_no_number(text):
    assert read_number(text) is None


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("01/02/2026", "2026-02-01 2026-01-02"),
        ("25/03/26", "2026-03-25"),
        ("2026/3/4", "2026-03-04"),
        ("Wed, March 4th, 2026", "2026-03-04"),
        ("04-Mar-26", "2026-03-04"),
        ("4. März 2026", "2026-03-04"),
        ("4 de marzo de 2026", "2026-03-04"),
        ("4 марта 2026 г.", "2026-03-04"),
        ("2026年3月4日", "2026-03-04"),
        ("March 2026", ""),
        ("2026-02-30", ""),
        ("4 boxes 2026", ""),
    ],
)
def test_a_text_that_is_one_date(text, readings):
    assert [str(day) for day in read_date(text)] == readings.split()
