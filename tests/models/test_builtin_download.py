"""Fetching and converting the built-in model, from a loopback stand-in for the hub."""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import gguf
import numpy as np
import pytest

from agent.models.base import ModelError, Stopped
from agent.models.builtin import answer_offer, better_model_offer, download, pending_download
from agent.models.connect import connect
from agent.models.providers import ModelChoice
from agent.settings import load_settings
from tests.support.asking import prepared
from tests.support.real_models import SMALL, TINY, free_port, link_model, model_file
from tests.support.server import Response, serve

QWEN, FILE = "qwen3.5-4b", "Qwen3.5-4B-Q4_K_M.gguf"
OLDER = "smollm2-1.7b"
DATA = np.random.default_rng(0).bytes(2_000_000)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Serves `files`, and refuses all else. `spoil` may change the chunks of the next download."""

    def respond(received):
        data = server.files.get(received.path.rpartition("/")[2])
        if data is None:
            return Response("", 403)
        headers = {"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": "0" * 40}
        if received.method == "HEAD":
            return Response("", 200, {**headers, "Content-Length": str(server.size or len(data))})
        start = int(received.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        spoil, server.spoil = server.spoil, None
        headers["Content-Length"] = str(len(data) - start)
        return Response(spoil(data) if spoil else data[start:], 206 if start else 200, headers)

    with serve(respond) as server:
        handler = server.RequestHandlerClass
        server.RequestHandlerClass = type("Hub", (handler,), {"do_HEAD": handler.answer})
        server.files, server.starts, server.spoil, server.size = {FILE: DATA}, [], None, None
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server


def on_disk(name=QWEN):
    return load_settings().home / "models" / f"{name}.gguf"


def fetch(name=QWEN):
    return list(download(name, load_settings()))


def builtin(name=None):
    return connect(ModelChoice("builtin", name), load_settings())


def test_the_size_is_stated_until_a_model_is_on_disk():
    def pending(*choice):
        return pending_download(ModelChoice(*choice), load_settings())

    assert "smollm3-3b (2.3 GB, or 6.2 GB if" in pending("builtin")
    assert pending("groq") is pending("builtin", "own.gguf") is None
    on_disk().parent.mkdir(parents=True)
    on_disk(TINY).touch()
    assert pending("builtin")
    on_disk(OLDER).touch()
    assert pending("builtin") is None and "2.7 GB" in pending("builtin", QWEN)
    assert builtin().name == "smollm2-1.7b (Built-in)"


@pytest.mark.parametrize("had", [OLDER, QWEN])
@pytest.mark.parametrize("accepted", [True, False])
def test_a_model_on_disk_stays_in_use_and_the_new_one_is_offered_once(had, accepted):
    choice, settings = ModelChoice("builtin"), load_settings()
    assert better_model_offer(choice, settings) is None
    on_disk().parent.mkdir(parents=True)
    on_disk(had).touch()
    assert had in builtin().name and SMALL in better_model_offer(choice, settings)
    assert better_model_offer(ModelChoice("builtin", had), settings) is None
    assert better_model_offer(choice, settings.model_copy(update={"guest": True})) is None
    answer_offer(accepted, settings)
    assert better_model_offer(choice, settings) is None
    assert (SMALL if accepted else had) in builtin().name
    assert bool(pending_download(choice, settings)) == accepted


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("ModuleNotFoundError('xllamacpp')", "Windows on Arm.*Choose Ollama"),
        ("ImportError('DLL load failed while importing xllamacpp')", r"Visual C\+\+"),
    ],
)
@pytest.mark.parametrize("downloaded", [False, True])
def test_a_runtime_that_cannot_start_is_named_and_no_model_is_blamed(
    hub, monkeypatch, tmp_path, error, advice, downloaded
):
    (tmp_path / "xllamacpp.py").write_text(f"raise {error}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    if downloaded:
        on_disk().parent.mkdir(parents=True)
        on_disk().touch()
    with pytest.raises(ModelError, match=advice):
        prepared(builtin())
    assert hub.starts == [] and not list(on_disk().parent.glob("*.trial"))


def test_progress_counts_bytes_and_a_stopped_download_carries_on(hub):
    release, stop = Event(), Event()

    def stall(data):
        yield data[: 1 << 20]
        release.wait(60)

    hub.spoil = stall
    with pytest.raises(Stopped):
        for step in builtin(QWEN).prepare(stop):
            if step.fraction == (1 << 20) / len(DATA):
                assert step.text == "Downloading qwen3.5-4b: 1 MB of 2 MB"
                stop.set()
    release.set()
    assert not on_disk().exists()
    fetch()
    assert on_disk().read_bytes() == DATA
    assert hub.starts == [0, 1 << 20]
    assert not on_disk().with_suffix(".partial").exists()


@pytest.mark.parametrize(
    ("spoil", "words", "resumes"),
    [
        (lambda data: data[:900_000], "interrupted", True),
        (lambda data: data[::-1], "damaged", False),
    ],
)
def test_a_bad_download_is_reported_and_the_retry_is_clean(hub, spoil, words, resumes):
    hub.spoil = spoil
    with pytest.raises(ModelError, match=words):
        prepared(builtin(QWEN))
    assert not on_disk().exists()
    fetch()
    assert on_disk().read_bytes() == DATA
    assert (hub.starts[1] > 0) == resumes


def test_too_little_room_is_reported_before_the_download(hub):
    hub.size = 10**15
    with pytest.raises(ModelError, match=r"needs 1000000\.0 GB more .* Make room"):
        fetch()
    assert hub.starts == []


def test_a_disk_that_fills_up_is_reported_and_the_retry_is_clean(hub):
    pytest.importorskip("resource")
    code = f"""
import resource
from agent.models.builtin import download
from agent.settings import load_settings
resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))
list(download({QWEN!r}, load_settings()))
"""
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    run = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "ModelError: qwen3.5-4b could not be saved" in run.stderr
    fetch()
    assert on_disk().read_bytes() == DATA


def test_many_callers_share_one_download(hub):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch, [QWEN] * 4))
    assert (hub.starts, on_disk().read_bytes()) == ([0], DATA)


def test_an_unreachable_hub_is_reported(hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ModelError, match=r"hub could not be reached.*another model"):
        prepared(builtin())


def test_a_refused_model_gives_way_to_the_next_unless_it_was_named(hub):
    hub.files = {}
    steps = []
    with pytest.raises(ModelError, match=r"refused smollm2-1\.7b"):
        steps.extend(builtin().prepare(Event()))
    assert steps[-1].text.startswith("The model hub refused smollm3-3b (HTTP 403), so the next")
    with pytest.raises(ModelError, match=r"refused qwen3\.5-4b"):
        prepared(builtin(QWEN))


@pytest.mark.parametrize("fault", ["did not load", "failed a trial tool call"])
def test_a_model_that_does_not_work_gives_way_and_is_not_tried_again(hub, models_folder, fault):
    link_model(models_folder, TINY, load_settings().home, called=OLDER)
    if fault == "did not load":
        on_disk().write_bytes(DATA)
    else:
        on_disk().write_bytes(model_file(models_folder, TINY).read_bytes())
    model = builtin()
    assert model.name == "qwen3.5-4b (Built-in)"
    assert f"qwen3.5-4b {fault}" in " ".join(step.text for step in model.prepare(Event()))
    assert (model.name, model.native_calls) == ("smollm2-1.7b (Built-in)", False)
    assert list(builtin().prepare(Event())) == []


def safetensors(tensors):
    index, data = {}, b""
    for name, values in tensors.items():
        raw = (values.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(raw)]
        index[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": offsets}
        data += raw
    header = json.dumps(index).encode()
    return len(header).to_bytes(8, "little") + header + data


def test_the_published_file_is_used_where_the_hub_serves_it(hub):
    hub.files = {"SmolLM3-Q4_K_M.gguf": DATA}
    fetch(SMALL)
    assert on_disk(SMALL).read_bytes() == DATA


@pytest.mark.parametrize("name", [TINY, SMALL])
def test_weights_are_converted_and_the_download_is_then_removed(hub, name):
    rows = np.repeat(np.arange(32.0)[:, None], 32, axis=1)
    sizes = {"vocab_size": 3, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 4, "max_position_embeddings": 64}
    vocabulary = {"vocab": {"b": 1, "a": 0}, "merges": ["a b"]}
    added = [{"id": 2, "content": "<end>", "special": True}]
    kind = {"model_type": "llama" if name == TINY else "smollm3"}
    texts = {
        "config.json": {**kind, **sizes, **heads, "rope_theta": 1e5, "rms_norm_eps": 1e-5},
        "tokenizer.json": {"model": vocabulary, "added_tokens": added},
        "tokenizer_config.json": {"eos_token": "<end>", "chat_template": "{{ messages }}"},
    }
    hub.files = {file: json.dumps(value).encode() for file, value in texts.items()}
    query, value = ({f"model.layers.0.self_attn.{kind}_proj.weight": rows} for kind in "qv")
    hub.files["model.safetensors"] = safetensors(query | value)
    hub.files["model-00001-of-00002.safetensors"] = safetensors(query)
    hub.files["model-00002-of-00002.safetensors"] = safetensors(value)
    hub.files["chat_template.jinja"] = b"{{ messages }}"
    on_disk(name).with_suffix(".partial").mkdir(parents=True)
    on_disk(name).with_suffix(".partial").joinpath("made").write_text("an interrupted one")
    fetch(name)

    made = gguf.GGUFReader(on_disk(name))
    first = {t.name: list(gguf.dequantize(t.data, t.tensor_type)[:8, 0]) for t in made.tensors}
    assert first["blk.0.attn_q.weight"] == pytest.approx([0, 4, 1, 5, 2, 6, 3, 7], abs=0.01)
    assert first["blk.0.attn_v.weight"] == pytest.approx(range(8), abs=0.01)
    kinds = [tensor.tensor_type.name for tensor in made.tensors]
    assert kinds == ["Q8_0" if name == TINY else "Q4_0", "Q8_0"]
    assert made.fields["general.architecture"].contents() == kind["model_type"]
    assert made.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "<end>"]
    assert made.fields["tokenizer.chat_template"].contents() == "{{ messages }}"
    assert not on_disk(name).with_suffix(".partial").exists()
