import json

import pytest

from agent.errors import WorkingsError
from agent.settings import load_settings
from agent.tools.base import ToolContext
from agent.tools.library import search_library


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
    assert [(s.kind, s.title) for s in search("exams")] == [("library", "exam.txt")]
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
