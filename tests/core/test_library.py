import json
import stat

import pytest

from agent.errors import WorkingsError
from agent.settings import load_settings
from agent.tools.base import ToolContext
from agent.tools.library import index, search_library, search_with_notes, shelf
from tests.support.documents import kiwix_file
from tests.support.real_models import link_model


def search(query):
    return search_library(query, 5, ToolContext(load_settings()))


def test_a_bundled_note_has_no_web_address():
    best = search("How far away is the Moon?")[0]
    assert (best.kind, best.url) == ("note", None) and "384,400" in best.passage


def test_a_folder_is_indexed_again_when_it_changes(tmp_path, monkeypatch):
    folder = tmp_path / "course"
    (folder / "week 1").mkdir(parents=True)
    (folder / "week 1" / "exam.txt").write_text("The exam is in room 12.")
    (folder / "broken.pdf").write_bytes(b"not a PDF")
    monkeypatch.setenv("WORKINGS_LIBRARY", str(folder))
    assert [(s.kind, s.title) for s in search("exams")] == [("library", "week 1/exam.txt")]
    (folder / "week 1" / "exam.txt").write_text("The exam has moved to room 4.")
    assert "room 4" in search("exam")[0].passage


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_corpus_as_people_save_it(tmp_path, monkeypatch, encoding):
    row = json.dumps({"title": "Kraków", "text": "A city on the Vistula."}, ensure_ascii=False)
    (tmp_path / "corpus.jsonl").write_bytes(f"\r\n{row}\r\n\r\n".encode(encoding))
    monkeypatch.setenv("WORKINGS_LIBRARY", "corpus.jsonl")
    assert search("krakow")[0].title == "Kraków"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), ("", "no readable text"), ("{}", "Line 1"), ("\n{oops", "Line 2")],
)
def test_a_bad_library_names_the_cause(tmp_path, monkeypatch, content, cause):
    if content is not None:
        (tmp_path / "corpus.jsonl").write_text(content)
    monkeypatch.setenv("WORKINGS_LIBRARY", "corpus.jsonl")
    with pytest.raises(WorkingsError, match=cause):
        search("anything")


@pytest.mark.parametrize("query", ['moon" OR title:*', "NEAR(moon", "-moon ^", "moon\x00"])
def test_a_query_is_never_read_as_search_syntax(query):
    assert "Moon" in [source.title.removeprefix("The ") for source in search(query)]


@pytest.fixture
def course(tmp_path):
    folder = tmp_path / "course"
    for week, room in (("one", 12), ("two", 4)):
        (folder / week).mkdir(parents=True)
        (folder / week / "notes.md").write_text(f"# Notes\nThe exam is in room {room}.")
    shelf.add(folder, load_settings())
    return folder


def index_files():
    return list((load_settings().home / "library").glob("*.sqlite"))


def test_files_with_one_name_and_title_stay_apart(course):
    assert {s.title for s in search("exam")} == {"Notes (one/notes.md)", "Notes (two/notes.md)"}


def test_only_a_changed_file_is_read_again(course, monkeypatch):
    search("exam")
    read, original = [], index.titled_passages
    monkeypatch.setattr(index, "titled_passages", lambda *a: read.append(a[1]) or original(*a))
    (course / "one" / "notes.md").unlink()
    (course / "trip.txt").write_text("博物馆星期五开放。")
    assert [source.passage for source in search("exam")] == ["The exam is in room 4."]
    assert search("博物馆什么时候开放")[0].title == "trip.txt"
    assert read == ["trip.txt"]


def test_stray_files_are_left_out_and_named(course):
    (course / "marks.jsonl").write_text('{"mark": 7}')
    (course / "broken.pdf").write_bytes(b"not a PDF")
    sources, (note,) = search_with_notes("exam", 5, ToolContext(load_settings()))
    assert len(sources) == 2 and "broken.pdf is corrupt" in note and "marks.jsonl" in note


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_index_is_built_again(course, kept):
    search("exam")
    (file,) = index_files()
    file.write_bytes(file.read_bytes()[:kept] + b"damage" * 2000)
    assert len(search("exam")) == 2


def test_only_its_user_can_read_an_index(course):
    search("exam")
    (file,) = index_files()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]


def test_a_guest_does_not_search_an_added_folder(course):
    guest = load_settings().model_copy(update={"guest": True})
    assert not any("room" in s.passage for s in search_library("exam room", 5, ToolContext(guest)))


def test_a_kiwix_file_is_searched_beside_a_folder_and_a_missing_library(course, tmp_path):
    articles = {
        "Moon": "The Moon orbits at 384,400 km, and has a mass of 7.3 × 10<sup>22</sup> kg.",
        "Tide": "A tide is the rise and fall of the sea, twice in each day.",
    }
    shelf.add(kiwix_file(tmp_path / "wiki.zim", articles), load_settings())
    shelf.add(tmp_path / "stick", load_settings())
    (best, *_), (note,) = search_with_notes("How far is the moon?", 5, ToolContext(load_settings()))
    assert best.title == "Moon (wiki.zim)" and "7.3 × 10^22 kg" in best.passage
    assert "stick does not exist" in note
    assert "room" in search("exam")[0].passage


def test_a_damaged_kiwix_file_names_the_cause(tmp_path):
    (tmp_path / "wiki.zim").write_bytes(b"half a download")
    shelf.add(tmp_path / "wiki.zim", load_settings())
    with pytest.raises(WorkingsError, match=r"wiki\.zim is damaged"):
        search("moon")


def test_a_folders_settings_and_logs_are_not_searched(tmp_path, monkeypatch):
    for name in "course.txt", "deploy.yaml", "server.log", "settings.py":
        (tmp_path / "shelf").mkdir(exist_ok=True)
        (tmp_path / "shelf" / name).write_text("The password is asked for at the door.")
    monkeypatch.setenv("WORKINGS_LIBRARY", "shelf")
    assert [source.title for source in search("password")] == ["course.txt"]


def test_the_reranker_finds_a_passage_that_shares_few_words(tmp_path, monkeypatch, models_folder):
    filler = [f"In year {n} of his rule, the birth of a son pleased Orvik." for n in range(20)]
    texts = [*filler, "Orvik was probably born in 1162, near the river.", *["Rain fell."] * 60]
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(json.dumps({"title": "Khans", "text": t}) + "\n" for t in texts))
    monkeypatch.setenv("WORKINGS_LIBRARY", str(corpus))
    assert "1162" not in str(search("birth year of Orvik"))
    link_model(models_folder, "smollm3-3b", load_settings().home)
    assert "1162" in search("birth year of Orvik")[0].passage
