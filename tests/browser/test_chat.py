import re
import threading

import pytest
import requests
from playwright.sync_api import expect

from tests.support.browser import PHONE, ask, button, chat_box, panel, running_app, visit
from tests.support.chat_server import USAGE, delta, finish, tool_calls
from tests.support.checker import link_checker
from tests.support.turns import save, searched

pytestmark = pytest.mark.browser


def held(before, gate, after=""):
    return [delta(content=before), gate, delta(content=after), finish(), USAGE]


@pytest.fixture
def checking_page(browser, server, models_folder, tmp_path):
    """A page of an app that has the checks' model."""
    link_checker(models_folder, tmp_path / "home")
    settings = {"OPENAI_BASE_URL": server.base_url, "WORKINGS_PROTOCOL": "native"}
    with (
        running_app(tmp_path, WORKINGS_CHECKER="1", **settings) as app,
        visit(browser, app.url) as page,
    ):
        yield page


def test_a_cited_answer_streams_in_and_its_verdict_follows(checking_page, server):
    page = checking_page
    gate = threading.Event()
    conversion = {"value": 384400, "from_unit": "km", "to_unit": "miles"}
    server.script += [
        tool_calls(("search_web", {"query": "Moon distance"}), thought="First the distance."),
        tool_calls(("unit_converter", conversion)),
        held(
            "The average distance from Earth to the Moon is 384,400 km", gate, ", or 238,855 miles."
        ),
    ]
    page.locator(".st-key-examples").get_by_text("How far is the Moon").click()
    answer, search = page.locator(".answer"), panel(page, "Moon distance")
    expect(answer).to_have_text(re.compile("384,400 km$"))
    expect(search.locator("summary")).to_contain_text(re.compile(r"from bundled notes · .+s"))
    search.locator("summary").click()
    expect(search).to_contain_text("First the distance.")
    gate.set()

    expect(button(page, "Retry")).to_be_visible()
    expect(search).to_contain_text('"query": "Moon distance"')  # it stayed open
    expect(answer).to_contain_text("238,855 miles")
    left, right = answer.bounding_box(), search.bounding_box()
    assert left["x"] + left["width"] <= right["x"]
    answer.get_by_role("link", name="[1]").click()  # the program attached it
    expect(page.locator(".sources li:target")).to_contain_text("Moon · bundled note")

    check = panel(page, "Checked")
    check.locator("summary").click()
    expect(check.locator("mark.match").first).to_contain_text("384,400 km")
    expect(check.locator(".chain").last.locator("small")).to_have_text(
        ["Source", "Calculation", "Answer"]
    )
    expect(check.locator("summary")).to_be_in_viewport()

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy").click()
    code = page.get_by_test_id("stPopoverBody").get_by_test_id("stCode")
    code.hover()
    code.get_by_role("button").click()
    assert "[1] Moon (bundled note)" in page.evaluate("navigator.clipboard.readText()")


def test_a_panel_appears_as_its_call_starts_and_stays_open_when_it_ends(page, server, site):
    server.script += [tool_calls(("wait_for", {"file": "signal"})), "Done."]
    ask(page, "Wait")
    step = panel(page, "wait_for")
    expect(step.locator("summary")).to_contain_text("running…")
    step.locator("summary").click()
    expect(step.get_by_text("Arguments")).to_be_visible()
    (site.app.folder / "signal").touch()
    expect(button(page, "Retry")).to_be_visible()
    expect(step.get_by_text("Result, as the model saw it")).to_be_visible()


def test_no_click_page_change_or_reload_ends_a_turn(page, server):
    gate = threading.Event()
    server.script.append(held("Half of it", gate, " and the rest."))
    ask(page, "A slow one")
    expect(page.locator(".answer")).to_have_text("Half of it")
    page.get_by_role("link", name="Settings").click()
    button(page, "New chat").click()
    expect(page.get_by_text("Answers that show their workings")).to_be_visible()
    button(page, "A slow one").click()
    page.wait_for_url(re.compile(r"\?chat=\w+"))
    page.reload()
    expect(page.locator(".answer")).to_have_text("Half of it")
    chat_box(page).fill("Typed meanwhile")
    gate.set()
    expect(button(page, "Retry")).to_be_visible()
    expect(page.locator(".answer")).to_have_text("Half of it and the rest.")
    expect(chat_box(page)).to_have_value("Typed meanwhile")


def test_rename_and_delete(page, site):
    save(site.store, "old", [searched("Rocky.", "An old question")])
    page.goto(f"{site.app.url}/?chat=old")
    menu = page.locator(".st-key-menu-old").get_by_role("button", name="Rename or delete")
    menu.click()
    page.get_by_label("Name", exact=True).fill("Homework")
    button(page, "Rename").click()
    expect(button(page, "Homework")).to_be_visible()
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    menu.click()
    page.get_by_text("Delete", exact=True).click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("Answers that show their workings")).to_be_visible()
    expect(button(page, "Homework")).to_have_count(0)


def test_a_long_conversation_opens_at_its_end_and_fits_a_phone(browser, site):
    wide = f"It is 9,999 km [1]. {'x' * 200}\n\n|{'column|' * 12}\n|{'-|' * 12}"
    save(site.store, "long", [searched(wide, f"Question {n}") for n in range(12)])
    with visit(browser, f"{site.app.url}/?chat=long", viewport=PHONE, color_scheme="dark") as page:
        expect(button(page, "Retry")).to_be_visible()
        expect(page.locator(".question").last).to_be_in_viewport()
        answer, step = page.locator(".answer").last, panel(page, "Question 11")
        assert answer.bounding_box()["y"] < step.bounding_box()["y"]
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= PHONE["width"]
        mark = answer.locator("mark.number")
        expect(mark).to_have_css("text-decoration-style", "wavy")  # not by colour alone
        expect(mark.get_by_role("img", name=re.compile("Doubtful"))).to_be_visible()


def test_after_a_crash_finished_turns_are_intact_and_the_other_can_be_retried(page, server, site):
    server.script += ["First answer.", held("Lost", threading.Event()), "Second answer."]
    ask(page, "One")
    expect(button(page, "Retry")).to_be_visible()
    ask(page, "Two")
    expect(page.locator(".answer")).to_have_text(["First answer.", "Lost"])
    address = page.url
    site.app.kill()
    page.goto("about:blank")
    site.app.start()

    page.goto(f"{site.app.url}/settings")  # a deep link to a cold server gets the whole app
    expect(page.get_by_text("System prompt")).to_be_visible()
    expect(button(page, "One")).to_be_visible()
    page.goto(address)
    expect(page.get_by_text("This answer was interrupted")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    button(page, "Retry").click()
    expect(page.locator(".answer")).to_have_text(["First answer.", "Second answer."])


def test_the_server_is_closed_by_default(site):
    import psutil

    listening = psutil.Process(site.app.process.pid).net_connections()
    assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}
    policy = requests.get(site.app.url, timeout=60).headers["Content-Security-Policy"]
    assert "img-src 'self'" in policy
