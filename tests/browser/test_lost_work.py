"""Nothing typed, set or attached is lost, whatever happens to the tab, the link or the server."""

import re
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from agent.classroom.roster import Roster
from agent.conversations.store import Store
from agent.settings import Settings
from benchmarks.student import Tab
from tests.support.browser import PHONE, ask, attach, button, chat_box, running_app, visit
from tests.support.chat_server import chat_server, delta, tool_calls
from tests.support.turns import save, searched

pytestmark = pytest.mark.browser
KEY = "sk-pasted-0123456789"
WELCOME = "Answers that show their workings"


def field(page, label):
    return page.get_by_label(label, exact=True)


def test_stop_keeps_the_text_and_retry_keeps_both_answers(page, server):
    server.script += ["A good answer.", [delta(content="Half of"), threading.Event()], "Next."]
    expect(chat_box(page)).to_be_focused()
    ask(page, "Go on")
    button(page, "Retry").click()
    expect(page.locator(".answer")).to_have_text("Half of")
    button(page, "Stop").click()
    expect(page.get_by_text("You stopped this answer")).to_be_visible()
    expect(chat_box(page)).to_be_focused()
    assert server.hung_up.wait(60)
    page.reload()
    expect(page.locator(".answer")).to_have_text("Half of")
    page.get_by_role("button", name="Previous answer").click()
    expect(page.locator(".answer")).to_have_text("A good answer.")
    ask(page, "And?")
    expect(page.locator(".answer")).to_have_text(["A good answer.", "Next."])


def test_bad_files_are_named_and_the_rest_stays_each_time(page, server, tmp_path):
    server.script += [tool_calls(("read_file", {"filename": "n.txt"})), "It is on Friday [1]."]
    question, send = "When is the picnic?", page.get_by_test_id("stChatInputSubmitButton")
    attach(page, "n.txt", b"The picnic is on Friday.")
    (large := tmp_path / "large.txt").write_bytes(bytes(26 * 1024**2))
    page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(large)
    expect(page.get_by_test_id("stFileChip")).to_have_count(2)
    ask(page, question)
    expect(page.locator(".box-note")).to_contain_text(re.compile("large.txt was left out.*25"))
    for name in ("a.pdf", "b.pdf", "c.pdf"):
        attach(page, name, b"not a PDF")
        send.click()
        expect(page.get_by_test_id("stAlert")).to_contain_text(f"{name} is corrupt")
        expect(chat_box(page)).to_have_value(question)
    expect(button(page, "n.txt").first).to_be_visible()
    send.click()
    expect(page.locator(".sources")).to_contain_text("n.txt")
    expect(chat_box(page)).to_have_value("")


def test_a_draft_outlives_a_page_change_and_a_reload(page):
    chat_box(page).fill("Half a thought")
    page.get_by_role("link", name="Settings").click()
    field(page, "System prompt").fill("Be brief.")
    page.get_by_role("link", name="Chat").click(delay=80)  # straight from the field
    expect(chat_box(page)).to_have_value("Half a thought")
    page.reload()
    expect(chat_box(page)).to_have_value("Half a thought")
    page.get_by_role("link", name="Settings").click()
    expect(field(page, "System prompt")).to_have_value("Be brief.")


def test_an_idle_tab_drops_a_deleted_chat(page, site):
    save(site.store, "doomed", [searched("Rocky.", "A doomed question")])
    page.goto(f"{site.app.url}/?chat=doomed")
    expect(page.locator(".answer")).to_contain_text("Rocky.")
    site.store.delete("local", "doomed")
    expect(page.get_by_text("That chat has been deleted.")).to_be_visible()
    expect(page.get_by_text("A doomed question")).to_have_count(0)


def test_on_a_phone_the_sidebar_makes_way(browser, site):
    save(site.store, "phone", [searched("Rocky.", "From a phone")])
    with visit(browser, site.app.url, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        expect(page.get_by_text(WELCOME)).to_be_visible()
        for choice in (button(page, "From a phone"), button(page, "New chat")):
            page.get_by_test_id("stExpandSidebarButton").tap()
            choice.tap()
            expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
        expect(page.get_by_text(WELCOME)).to_be_in_viewport()
        expect(chat_box(page)).not_to_be_focused()  # its keyboard would cover the page


def test_settings_and_a_kept_key_outlive_a_restart(browser, tmp_path):
    with (
        chat_server("Hello.", models=("small-2",)) as server,
        running_app(tmp_path, WORKINGS_PROVIDER="custom", WORKINGS_PROTOCOL="native") as app,
        visit(browser, f"{app.url}/settings") as page,
    ):
        field(page, "Address").fill(server.base_url)
        field(page, "API key").press_sequentially(KEY, delay=30)  # while the page is redrawn
        button(page, "List models").click()
        expect(page.get_by_text("The server has 1 model.")).to_be_visible()
        field(page, "Model").press_sequentially("small\n", delay=30)
        button(page, "Keep the key on this computer").click()
        expect(button(page, "Forget")).to_be_visible()
        expect(field(page, "API key")).to_have_value(KEY)
        app.kill()
        page.goto("about:blank")
        app.start()

        page.goto(app.url)
        ask(page, "Hi")
        expect(page.locator(".answer")).to_have_text("Hello.")
        assert server.chats[-1]["model"] == "small"
        assert server.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
        page.get_by_role("link", name="Settings").click()
        button(page, "Forget").click()
        # The old field and the new one stand side by side until the page has been redrawn.
        expect(page.get_by_placeholder(re.compile("^Only if"))).to_be_visible()
        expect(page.get_by_placeholder("Using the saved key")).to_have_count(0)
        assert not any(KEY.encode() in file.read_bytes() for file in app.home.iterdir())


class Link:
    """Stands between the page and the server, and can lose what the page sends."""

    def __init__(self, page):
        self.losing = False
        page.route_web_socket(re.compile("stream"), self._connect)

    def _connect(self, near):
        self.near, self.far = near, near.connect_to_server()
        far = self.far
        near.on_message(lambda message: self.losing or far.send(message))

    def drop(self):
        self.far.close()
        self.near.close()
        self.losing = False


def test_a_students_question_outlives_a_restart_and_a_dropped_connection(browser, tmp_path):
    with (
        chat_server("First.", "Second.", "Third.") as server,
        running_app(
            tmp_path,
            WORKINGS_CLASS_CODE="ABCD",
            WORKINGS_PROTOCOL="native",
            OPENAI_BASE_URL=server.base_url,
        ) as app,
        visit(browser, app.url) as page,
    ):
        page.locator("input:focus").press_sequentially("ABCD\n")  # the focus comes after loading
        ask(page, "One")
        expect(button(page, "Retry")).to_be_visible()
        attach(page, "notes.txt", b"Uploaded to a server that is about to stop.")
        app.kill()
        expect(chat_box(page)).to_be_disabled()
        app.start()
        expect(page.locator(".box-note")).to_contain_text("Attach notes.txt again")
        ask(page, "Two")
        expect(page.locator(".answer")).to_have_text(["First.", "Second."])

        link = Link(page)
        page.reload()
        expect(button(page, "Retry")).to_be_visible()
        link.losing = True
        ask(page, "Three")
        link.drop()
        expect(chat_box(page)).to_have_value("Three")
        page.get_by_test_id("stChatInputSubmitButton").click()
        expect(page.locator(".answer")).to_have_text(["First.", "Second.", "Third."])

        Roster(Store(Settings(home=app.home))).erase()
        expect(page.get_by_text(WELCOME)).to_be_visible()
        expect(button(page, "One")).to_have_count(0)
        assert "Traceback" not in app.log.read_text()


def test_a_question_can_be_the_first_thing_that_a_new_session_hears(site, server):
    server.script.append("Heard at once.")
    with Tab(site.app.url, {}) as before:
        pass
    after = Tab(site.app.url, {})
    after.elements = before.elements  # what the browser still shows
    after._socket = after._connection.__enter__()  # connect, but do not run the page first
    with closing(after._socket):
        after.ask("Are you there?")
        after.wait(lambda: after.at_rest and after.shows("Heard at once"))
