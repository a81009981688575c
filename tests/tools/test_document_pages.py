"""What is kept of a web page."""

import pytest

from agent.tools.documents import parse

STORY = "<p>The bridge was opened after many years\n   of work, and it still carries trains.</p>"


def page(body, head=""):
    return f"""<html lang="en"><head>{head}<title>The bridge</title></head><body>
        <nav><a href="/">Main menu</a></nav>
        <main><article>{body}</article></main>
        <footer><a href="/privacy">Privacy policy</a></footer></body></html>"""


def text_of(html, encoding="utf-8", charset=None):
    document = parse("page.html", html.encode(encoding), charset)
    return "\n".join(passage.text for passage in document.passages)


def test_the_main_text_is_kept_without_what_surrounds_it():
    html = page(
        f"{STORY}<p>It weighs 10<sup>5</sup> tons.<sup class='reference'>[7]</sup> Or so.</p>"
        "<table class='navbox'><tr><th>Other bridges</th><td>Tay</td></tr></table>"
    )
    assert parse("page.html", html.encode()).title == "The bridge"
    assert text_of(html) == (
        "The bridge was opened after many years of work, and it still carries trains.\n"
        "It weighs 10^5 tons. Or so."
    )


def test_an_infobox_gives_a_line_for_each_fact():
    box = """<table class="infobox"><tr><th colspan="2">Forth Bridge</th></tr>
        <tr><th>Length</th><td>2,467&nbsp;m<span style="display:none">002467</span></td></tr>
        <tr><th>Designers</th><td><ul><li>Fowler</li><li>Baker</li></ul></td></tr></table>"""
    assert "Length: 2,467 m\nDesigners: Fowler, Baker" in text_of(page(box + STORY))


def test_rows_name_their_columns_across_merged_cells():
    table = """<h2>Traffic</h2><table>
        <tr><th rowspan="2">Line</th><th colspan="2">Trains</th></tr>
        <tr><th>Day</th><th>Night</th></tr>
        <tr><td rowspan="2">East</td><td>1,200</td><td>30</td></tr>
        <tr><td>800</td><td>15</td></tr>
        <tr><th>Total</th><td>2,000</td><td>45</td></tr></table>"""
    text = text_of(page(STORY + table))
    assert "The table “Traffic” has 2 rows" in text
    assert "Line: East; Trains Day: 800; Trains Night: 15" in text
    assert "Trains Day: total (sum) 2000," in text


def test_a_table_that_lays_out_the_page_is_read_as_prose():
    story = "".join(STORY.replace("many", str(n)) for n in range(12))
    text = text_of(f"<body><table><tr><td>News</td></tr><tr><td>{story}</td></tr></table></body>")
    assert "opened after 11 years of work" in text
    assert "The table" not in text


@pytest.mark.parametrize("in_header", [True, False])
@pytest.mark.parametrize(
    ("words", "label", "encoding"),
    [
        ("Most w Łodzi został otwarty.", "ISO-8859-2", "iso8859-2"),
        ("Мост был открыт весной.", "koi8-r", "koi8-r"),
        ("橋は春に開通しました。", "EUC-JP", "euc-jp"),
        ("It’s 10–20 € to cross.", "ISO-8859-1", "cp1252"),
        ("Die Brücke ist schön.", "ISO-8859-1", "utf-8"),
        ("Die Brücke ist schön.", "utf8mb4", "utf-8"),
    ],
)
def test_a_declared_encoding(words, label, encoding, in_header):
    html = page(f"{STORY}<p>{words}</p>", "" if in_header else f'<meta charset="{label}">')
    assert words in text_of(html, encoding, label if in_header else None)
