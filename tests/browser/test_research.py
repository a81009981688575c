"""Research and saving, as a user goes through them."""

import io
import threading

import docx
import pytest

from tests.support.browser import ask, button, panel
from tests.support.chat_server import delta
from tests.support.researching import PLANETS, on_planets

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


def test_a_plan_is_edited_stopped_resumed_redone_and_saved(page, server):
    held = [[delta(content=""), threading.Event()]]

    def hold_once(body):
        is_held = held and body["messages"][-1]["content"] == "How many moons has Mars?"
        return held.pop() if is_held else on_planets(body)

    server.script.extend([hold_once] * 40)
    page.get_by_text("Research", exact=True).click()
    ask(page, PLANETS)
    questions = page.get_by_label("Questions, one on each line")
    expect(page.get_by_text("3 questions · about")).to_be_visible()
    questions.fill(f"{questions.input_value()}\nHow many moons has Mars?")
    questions.blur()
    expect(page.get_by_text("4 questions · about")).to_be_visible()
    page.reload()
    expect(page.get_by_text("4 questions · about")).to_be_visible()
    button(page, "Start").click()

    expect(page.get_by_text("Iron oxide in its dust makes Mars look red")).to_be_visible()
    expect(page.get_by_text("The Moon has a diameter of about 3,475 km")).to_be_visible()
    page.reload()
    button(page, "Stop").click()
    button(page, "Resume").click()
    expect(page.get_by_role("heading", name="Two worlds")).to_be_visible()
    expect(page.locator(".answer")).to_contain_text("Phobos")

    panel(page, "Why is Mars red?").locator("summary").first.click()
    expect(button(page, "Redo this section")).to_be_visible()
    page.get_by_label("Question", exact=True).fill("What colour is Mars?")
    button(page, "Redo this section").click()
    expect(page.get_by_role("heading", name="What colour is Mars?")).to_be_visible()

    ask(page, "Save this as a Word file")
    with page.expect_download() as download:
        button(page, "two-worlds.docx").click()
    word = docx.Document(io.BytesIO(download.value.path().read_bytes()))
    assert word.paragraphs[0].text == "Two worlds"

    button(page, "Save as a file").click()
    page.get_by_text("PDF", exact=True).click()
    with page.expect_download() as download:
        button(page, "Download PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")
