from types import SimpleNamespace

import pytest

from agent.classroom.guesses import FREE_GUESSES, SECONDS_PER_GUESS, Guesses
from agent.classroom.joining import join_address
from agent.classroom.keys import class_keys
from agent.errors import WorkingsError
from agent.settings import Settings, load_settings


@pytest.fixture
def time():
    return SimpleNamespace(now=1000.0)


@pytest.fixture
def guesses(time):
    return Guesses("ABCD-2345", lambda: time.now)


@pytest.mark.parametrize("typed", ["abcd2345", " ABCD 2345 ", "abcd–2345", "ＡＢＣＤ-２３４５"])
def test_a_code_is_right_however_it_is_typed(guesses, typed):
    assert guesses.is_right("ann", typed)


@pytest.mark.parametrize("typed", ["", "ABCD", "ABCD-23456", "é\ud83d"])
def test_anything_else_is_wrong(guesses, typed):
    assert not guesses.is_right("ann", typed)


def test_a_browser_that_keeps_guessing_rests_for_a_minute_alone(guesses, time):
    for _ in range(5):
        guesses.book("bob")
        guesses.is_right("bob", "wrong")
    with pytest.raises(WorkingsError, match="Wait a minute"):
        guesses.book("bob")
    assert guesses.book("ann") == 0
    time.now += 61
    assert guesses.book("bob") == 0


def test_any_number_who_know_the_code_join_with_no_wait(guesses):
    for _ in range(1000):
        assert guesses.book("no cookie") == 0 and guesses.is_right("no cookie", "abcd2345")


def test_posing_as_new_browsers_is_slow_and_costs_a_classmate_a_moment(guesses, time):
    for number in range(1000):
        time.now += guesses.book(str(number))
    assert time.now - 1000 >= (999 - FREE_GUESSES) * SECONDS_PER_GUESS
    assert guesses.book("ann") <= SECONDS_PER_GUESS


def test_a_flood_is_refused_but_cannot_block_a_long_secret(guesses, time):
    with pytest.raises(WorkingsError, match="QR code"):
        for number in range(200):
            guesses.book(str(number))
    long = Guesses("ABCD-2345-ABCD-2345", lambda: time.now)
    assert not any(long.book(str(number)) for number in range(200))


def test_generated_secrets_last_until_they_are_renewed(database):
    first = class_keys(load_settings())
    assert class_keys(load_settings()) == first and first.code not in repr(first)
    second = class_keys(load_settings(), renew=True)
    assert second.student_pass("ann") != first.student_pass("ann")
    assert second.teacher_pass("ann") != first.teacher_pass("ann")
    assert second.invitation != first.invitation


@pytest.mark.parametrize(("code", "secret"), [("Maths 7", "maths-7"), ("--", "x"), ("x", "-")])
def test_the_class_code_cannot_open_the_teachers_page(tmp_path, code, secret):
    with pytest.raises(WorkingsError, match="must differ"):
        class_keys(Settings(home=tmp_path, class_code=code, teacher_secret=secret))


def test_the_join_address_is_one_that_a_classroom_can_reach(monkeypatch):
    import socket

    import psutil

    found = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "10.0.0.9", "wlan0": "192.0.2.7"}
    entries = {k: [SimpleNamespace(family=socket.AF_INET, address=v)] for k, v in found.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    states = {name: SimpleNamespace(isup=name != "eth0") for name in found}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert join_address(Settings(), "0.0.0.0", 8501, False, "") == "http://192.0.2.7:8501"
    assert join_address(Settings(), "::1", 8, True, "/a/") == "https://[::1]:8/a"
    public = Settings(public_url="https://class.example/")
    assert join_address(public, "0.0.0.0", 8501, False, "") == "https://class.example"
