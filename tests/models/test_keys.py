"""Which model the environment asks for, and who may see a key."""

import logging
import traceback
from base64 import b64encode
from types import SimpleNamespace

import pytest
from pydantic import SecretStr

from agent.models.base import ModelError
from agent.models.connect import connect, list_models
from agent.models.endpoint import resolve
from agent.models.providers import PROVIDERS, ModelChoice, default_choice
from agent.settings import load_settings
from tests.support.asking import KEY, ask, model_on, prepared
from tests.support.chat_server import chat_server, error
from tests.support.server import Response

URL = "http://127.0.0.1:5/v1"


@pytest.mark.parametrize(
    ("variables", "choice"),
    [
        ({}, ModelChoice("builtin")),
        ({"OPENAI_API_KEY": " ", "OPENAI_BASE_URL": ""}, ModelChoice("builtin")),
        ({"GROQ_API_KEY": "k", "WORKINGS_MODEL": "m"}, ModelChoice("groq", "m")),
        ({"GROQ_API_KEY": "k", "OPENAI_API_KEY": "k"}, ModelChoice("openai")),
        ({"GROQ_API_KEY": "k", "OPENAI_BASE_URL": URL}, ModelChoice("custom", None, URL)),
        ({"OPENAI_BASE_URL": "http://a:b@127.0.0.1:5/v1?key=c"}, ModelChoice("custom", None, URL)),
        ({"OPENAI_BASE_URL": URL, "WORKINGS_PROVIDER": "builtin"}, ModelChoice("builtin")),
        ({"OPENAI_BASE_URL": URL, "WORKINGS_PROVIDER": "Groq"}, ModelChoice("groq")),
        (
            {"OPENAI_BASE_URL": URL, "WORKINGS_PROVIDER": "llama.cpp"},
            ModelChoice("llamacpp", None, URL),
        ),
    ],
)
def test_the_environment_chooses(monkeypatch, variables, choice):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert default_choice(load_settings()) == choice


def test_an_unknown_provider_is_answered_with_the_known_ones(monkeypatch):
    monkeypatch.setenv("WORKINGS_PROVIDER", "grok")
    with pytest.raises(ModelError, match="builtin, openai, groq"):
        default_choice(load_settings())


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" localhost:11434 ", "http://localhost:11434/v1"),
        ("http://127.0.0.1:5/v1/chat/completions", URL),
        ("HTTP://127.0.0.1:5/v1/", URL),
        ("http://[::1]:5", "http://[::1]:5/v1"),
        ("gateway.example/openai/v1", "https://gateway.example/openai/v1"),
        ("https://gateway.example/chat/completions", "https://gateway.example"),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url):
    assert resolve(ModelChoice("custom", base_url=typed)).url == url


@pytest.mark.parametrize(
    "typed", [None, "ftp://127.0.0.1", "http://[", "127.0.0.1:port", "my server"]
)
def test_a_bad_address_is_refused_in_words(typed):
    model = connect(ModelChoice("custom", base_url=typed), load_settings())
    with pytest.raises(ModelError, match="address is missing or not valid"):
        prepared(model)


def test_a_missing_key_names_its_variable():
    with pytest.raises(ModelError, match=r"Groq needs a key.*GROQ_API_KEY"):
        prepared(connect(ModelChoice("groq"), load_settings()))


def test_a_key_is_trimmed_and_a_garbled_one_is_refused(server):
    server.script.append("ok")
    ask(model_on(server, key=f' "{KEY}"\n'))
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    for garbled in ("sk-…abcd", "sk-a\nX-Other: b"):
        with pytest.raises(ModelError, match="Copy it again"):
            ask(model_on(server, key=garbled))


@pytest.fixture
def every_key(monkeypatch):
    others = ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_WORKSPACE_ID")
    for name in [*filter(None, (row.key_variable for row in PROVIDERS.values())), *others]:
        monkeypatch.setenv(name, f"secret-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret-header")


@pytest.mark.parametrize("provider", sorted(set(PROVIDERS) - {"builtin"}))
def test_keys_from_the_environment_never_go_to_a_typed_address(
    server, every_key, monkeypatch, provider
):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://name:secret@127.0.0.1:5/v1")
    server.script.append("ok")
    ask(prepared(model_on(server, provider, key=None)))
    list_models(ModelChoice(provider, base_url=server.base_url), load_settings())
    assert not [
        r for r in server.requests if "secret" in str(r.headers) or r.headers["Authorization"]
    ]


def test_each_provider_gets_its_own_key_at_its_own_address(every_key):
    for row in PROVIDERS.values():
        expected = f"secret-{row.key_variable}" if row.key_variable else ""
        assert resolve(ModelChoice(row.id)).key == expected
    assert "anthropic-workspace-id" in resolve(ModelChoice("anthropic")).headers()


def test_a_hosted_address_given_as_custom_has_that_providers_quirks():
    choice = ModelChoice("custom", base_url="https://api.groq.com/openai/v1/")
    assert resolve(choice).provider.id == "groq"


def test_the_openai_key_goes_to_the_environments_own_address(server, every_key, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    server.script.append("ok")
    ask(connect(default_choice(load_settings()), load_settings()))
    assert server.requests[-1].headers["Authorization"] == "Bearer secret-OPENAI_API_KEY"


def test_a_redirect_is_not_followed(server):
    with chat_server("ok") as elsewhere:
        server.script.append(
            Response("", 307, {"Location": f"{elsewhere.base_url}/chat/completions"})
        )
        with pytest.raises(ModelError, match="redirects"):
            ask(model_on(server))
        assert elsewhere.requests == []


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(server, monkeypatch):
    with chat_server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        server.script.append("ok")
        assert ask(model_on(server)).text == "ok"


@pytest.mark.parametrize("status", [200, 400, 401, 404])
@pytest.mark.parametrize(
    "echo", [KEY, f"{KEY[:5]}*****{KEY[-4:]}", f"{KEY[:14]}...", "x" * 290 + KEY]
)
def test_an_echoed_key_reaches_no_message_or_log(server, caplog, status, echo):
    caplog.set_level(logging.DEBUG)
    server.script.append(error(status, f"Bad header: Bearer {echo}"))
    with pytest.raises(ModelError) as caught:
        ask(model_on(server))
    assert KEY[:5] not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_credentials_in_an_address_are_sent_and_never_shown(server, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    address = server.base_url.replace("//", "//ada:hunter%402@") + "?token=opensesame"
    login = b64encode(b"ada:hunter@2").decode()
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    choice = default_choice(load_settings())
    model = connect(choice, load_settings())
    server.script.append(error(400, f"No hunter@2 or Basic {login} at /v1?token=opensesame"))
    with pytest.raises(ModelError) as caught:
        ask(model)
    assert server.requests[-1].headers["Authorization"] == f"Basic {login}"
    assert server.requests[-1].query == {"token": "opensesame"}
    typed = ModelChoice("custom", "m", address, SecretStr(KEY))
    visible = f"{choice.base_url} {typed} {resolve(typed)} {caught.value} {caplog.text}"
    visible += model.name + model.identity
    assert not [secret for secret in ("hunter", "opensesame", login, KEY) if secret in visible]


def test_identity_follows_the_server_and_model_but_not_the_key():
    def identity(address, **rest):
        return model_on(SimpleNamespace(base_url=address), **rest).identity

    assert identity(URL) == identity("127.0.0.1:5", key="other")
    assert len({identity(URL), identity(URL, model="n"), identity("127.0.0.1:6")}) == 3
    assert "127.0.0.1" not in identity(URL)
