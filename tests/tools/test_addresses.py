import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.tools.web.addresses import is_web_url, known_spellings, typed_urls
from agent.tools.web.public import is_public, may_connect

PAGE = "https://example.org/a"


@pytest.mark.parametrize(
    "text",
    [
        *(form.format(address) for address in (PAGE, "example.org/a") for form in (
            "{}", "Read {}.", "What is on {}?", "({})", "(see {}).", "[{}]", "<{}>", '"{}"', "'{}'",
            "“{}”", "`{}`", "**{}**", "[this]({})", "[{0}]({0})", "{}, please", "{}!", "URL:{}",
            "{}…", "请看{}。谢谢", "{}\nThanks", "{}—it is short",
        )),
        "HTTPS://example.org/a",
    ],
)  # fmt: skip
def test_an_address_is_found_however_it_is_typed(text):
    assert typed_urls(text) == [PAGE]


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("(https://example.org/Mercury_(planet))", ["https://example.org/Mercury_(planet)"]),
        ("https://example.org/?a[]=1&b=2,3#c.", ["https://example.org/?a[]=1&b=2,3#c"]),
        ("https://example.org/a,https://example.org/b", [PAGE, "https://example.org/b"]),
        ("bbc.co.uk and Example.ORG.", ["https://bbc.co.uk", "https://Example.ORG"]),
        ("www.example.pizza", ["https://www.example.pizza"]),
        ("münchen.de/straße", ["https://münchen.de/straße"]),
        ("example.org?id=4", ["https://example.org?id=4"]),
        ("docs.rs/serde", ["https://docs.rs/serde"]),
        ("localhost:8000/a", ["http://localhost:8000/a"]),
        ("127.0.0.1:8000", ["http://127.0.0.1:8000"]),
        ("http://[::1]:8000/", ["http://[::1]:8000/"]),
    ],
)
def test_other_addresses(text, urls):
    assert typed_urls(text) == urls


@pytest.mark.parametrize(
    "text",
    [
        "notes.txt", "README.md and main.py", "Python 3.12", "version 1.2.3.4", "math.pi/2",
        "Node.js", "e.g. the U.S.A.", "ann.co@example.org", "It ended.It was late", "x.to(y)",
        "ftp://example.org/a", "file:///notes/a.org", "https://", "http://[", "costs 5.50/kg",
        "I paid 20.so what", "on localhost",
    ],
)  # fmt: skip
def test_what_is_not_an_address(text):
    assert typed_urls(text) == []


@given(st.lists(st.sampled_from([*"()[].,:/@?#% a1é", "http://", "www.", ".org"])).map("".join))
def test_any_text_gives_only_web_addresses_that_may_then_be_opened(text):
    for url in typed_urls(text):
        assert is_web_url(url)
        assert url in known_spellings(url, [text], [])


@pytest.mark.parametrize(
    "asked",
    [PAGE, "example.org/a", "http://www.EXAMPLE.org/a/", f"{PAGE}#secret", f"<{PAGE}>", f"{PAGE}."],
)
def test_the_known_spelling_is_opened_and_not_the_models(asked):
    assert known_spellings(asked, [f"Read {PAGE}"], []) == [PAGE]
    assert known_spellings(asked, [], [PAGE]) == [PAGE]


@pytest.mark.parametrize(
    "asked",
    [
        f"{PAGE}?q=secret", f"{PAGE}/secret", f"{PAGE}b", "https://example.org", "",
        "https://example.org/A", "https://secret.example.org/a", "https://example.org:8/a",
        "https://example.org@example.net/a", f"https://example.net/?{PAGE}",
    ],
)  # fmt: skip
def test_any_other_address_is_unknown(asked):
    assert known_spellings(asked, [f"Read {PAGE}"], [PAGE]) == []


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1",
        "100.64.0.1", "192.0.0.100", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0",
        "fc00::1", "fec0::1", "ff02::1", "::ffff:127.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1",
        "2002:7f00:1::",
    ],
)  # fmt: skip
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14"])
def test_public_addresses(address):
    assert is_public(address)


def test_a_host_needs_only_public_addresses_or_to_be_allowed_by_name():
    mixed = ["93.184.215.14", "10.0.0.1"]
    assert may_connect("wiki.test", 80, mixed[:1], [])
    assert not may_connect("wiki.test", 80, mixed, ["other.test", "wiki.test:81"])
    assert may_connect("wiki.test", 80, mixed, ["wiki.test"])
    assert may_connect("wiki.test", 81, mixed, ["http://wiki.test:81/"])
    assert may_connect("[::1]", 80, ["::1"], ["::1"])
