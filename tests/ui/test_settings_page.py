from agent import prompts
from agent.settings import load_settings
from tests.support.chat_server import chat_server, error
from tests.support.pages import CHAT, SETTINGS, ask, plain, shown

KEY = "sk-pasted-0123456789"


def field(app, label):
    return next(each for each in (*app.text_input, *app.selectbox) if each.label == label)


def authorizations(server):
    return {request.headers.get("Authorization") for request in server.requests}


def test_settings_reach_the_model_and_survive_a_page_change(server, open_app):
    server.script.append("Final Answer: Ahoy.")
    app = open_app().switch_page(SETTINGS).run()
    app.segmented_control[0].set_value("react")
    app.pills[0].set_value(["calculate"])
    app.number_input[0].set_value(3)
    app.text_area[0].set_value("You are Captain Sums.").run()

    assert "Ahoy." in shown(ask(app.switch_page(CHAT).run(), "Hi"))
    system = server.chats[0]["messages"][0]["content"]
    assert "Captain Sums" in system and "Action Input" in system
    assert "calculate" in system and "search_web" not in system

    app.switch_page(SETTINGS).run()
    assert (app.segmented_control[0].value, app.pills[0].value) == ("react", ["calculate"])
    assert (app.number_input[0].value, app.text_area[0].value) == (3, "You are Captain Sums.")
    assert app.button(key="agent-restore").click().run().text_area[0].value == prompts.SYSTEM


def test_settings_survive_a_reload_without_the_password_in_an_address(server, open_app):
    app = open_app().switch_page(SETTINGS).run()
    app.number_input[0].set_value(3)
    field(app, "Address").set_value(server.base_url.replace("//", "//ann:hunter2@")).run()
    again = open_app().switch_page(SETTINGS).run()
    assert (again.number_input[0].value, field(again, "Address").value) == (3, server.base_url)


def test_the_model_can_change_in_mid_conversation(server, open_app):
    server.script.append("First.")
    app = ask(open_app(), "One").switch_page(SETTINGS).run()
    with chat_server("Second.", models=("small", "large")) as other:
        field(app, "Address").set_value(other.base_url).run()
        app.button(key="model-list").click().run()
        assert field(app, "Model").options == ["small", "large"]
        field(app, "Model").select("large").run()
        assert "Model: large" in shown(app)
        ask(app.switch_page(CHAT).run(), "Two")
    assert other.chats[0]["model"] == "large"
    assert "First." in [message["content"] for message in other.chats[0]["messages"]]


def test_a_pasted_key_goes_to_its_own_server_and_nowhere_else(server, open_app, caplog):
    server.script += [error(401, f"Incorrect key {KEY}"), "Hello."]
    app = open_app().switch_page(SETTINGS).run()
    field(app, "API key").set_value(KEY).run()
    server.requests.clear()
    ask(app.switch_page(CHAT).run(), "Hi")
    assert authorizations(server) == {f"Bearer {KEY}"}
    assert app.error and KEY not in shown(app) + str(app.query_params) + caplog.text
    files = [path for path in load_settings().home.rglob("*") if path.is_file()]
    assert files and not any(KEY.encode() in path.read_bytes() for path in files)

    with chat_server(otherwise="OK") as other:
        field(app.switch_page(SETTINGS).run(), "Address").set_value(other.base_url).run()
        assert field(app, "API key").value == ""
        assert "answered" in shown(app.button(key="model-test").click().run())
    assert KEY not in str(authorizations(other))

    field(app, "Address").set_value(server.base_url).run()
    server.requests.clear()
    ask(open_app(), "After a reload")
    assert server.requests and KEY not in str(authorizations(server))


def test_a_key_from_the_environment_is_not_sent_to_the_browser(server, open_app, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    key = field(open_app().switch_page(SETTINGS).run(), "API key")
    assert "environment" in key.placeholder and KEY not in str(key.proto)


def test_the_connection_test_says_what_is_wrong(server, open_app):
    server.script.append(error(401, "No"))
    app = open_app().switch_page(SETTINGS).run()
    assert "key" in plain(app.button(key="model-test").click().run().error[0].value)
    field(app, "Address").set_value("not an address").run()
    assert "address" in plain(app.button(key="model-list").click().run().error[0].value)


def test_every_provider_has_a_form(open_app):
    app = open_app().switch_page(SETTINGS).run()
    providers = field(app, "Provider").options
    assert len(providers) == 10 and "downloads the built-in model" in shown(app)
    for index in range(1, len(providers)):
        field(app, "Provider").select_index(index).run()
        assert field(app, "API key").value == "" and not app.exception and not app.error
