"""The built-in models, where each is kept, and the order in which they are tried."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent.models.base import ModelError
from agent.models.providers import ModelChoice, provider_named
from agent.settings import Settings

CONTEXT_TOKENS = 8192


@dataclass(frozen=True)
class Entry:
    name: str
    repo: str  # on the Hugging Face hub
    files: tuple[str, ...]  # one GGUF file, or the files that one is made from
    download_bytes: int
    converted_bytes: int = 0
    context_tokens: int = CONTEXT_TOKENS
    native_calls: bool = False
    uses_search_helpers: bool = False
    converter: str = "agent.models.builtin.convert:convert"
    template: str = ""  # a file beside this one, to use in place of the model's own chat template

    @property
    def helpers(self) -> tuple["Entry", ...]:
        return SEARCH_HELPERS if self.uses_search_helpers else ()

    @property
    def total_bytes(self) -> int:
        return self.download_bytes + sum(each.download_bytes for each in self.helpers)


_SAFETENSORS = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_ENTRIES = (
    Entry(
        "smollm3-3b",
        "ggml-org/SmolLM3-3B-GGUF",
        ("SmolLM3-Q4_K_M.gguf",),
        1_915_000_000,
        context_tokens=12_288,  # a quarter goes to the worked examples
        uses_search_helpers=True,
        template="smollm3.jinja",
    ),
    Entry(
        "qwen3.5-4b",
        "unsloth/Qwen3.5-4B-GGUF",
        ("Qwen3.5-4B-Q4_K_M.gguf",),
        2_740_000_000,
        native_calls=True,
    ),
    Entry(
        "smollm2-1.7b",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        _SAFETENSORS,
        3_425_000_000,
        1_820_000_000,
        context_tokens=4096,  # it needs 200 kB of memory for each
        uses_search_helpers=True,
    ),
    Entry(
        "smollm2-135m",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        _SAFETENSORS,
        272_000_000,
        145_000_000,
    ),
)
CATALOG = {entry.name: entry for entry in _ENTRIES}
# Where a hub or its mirror does not serve a model's GGUF file, one is made from its weights.
FROM_WEIGHTS = {
    "smollm3-3b": Entry(
        "smollm3-3b",
        "HuggingFaceTB/SmolLM3-3B",
        (
            *("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"),
            *("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
        ),
        6_168_000_000,
        1_912_000_000,
        converter="agent.models.builtin.convert:convert_to_four_bits",
    )
}


def _encoder(name: str, repo: str, download_bytes: int, converted_bytes: int) -> Entry:
    files = "config.json", "tokenizer.json", "model.safetensors"
    converter = "agent.models.encoders.convert:convert"
    return Entry(name, repo, files, download_bytes, converted_bytes, converter=converter)


RERANKER = _encoder("reranker", "cross-encoder/ms-marco-MiniLM-L6-v2", 92_000_000, 37_000_000)
FINDER = _encoder("finder", "deepset/tinyroberta-squad2", 328_000_000, 125_000_000)
SEARCH_HELPERS = RERANKER, FINDER
CHECKER = _encoder(
    "checker", "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", 879_000_000, 686_000_000
)
DEFAULTS = ("smollm3-3b", "smollm2-1.7b")  # best first; the smallest is good only for tests
IF_ON_DISK = "qwen3.5-4b"  # never measured, so it is downloaded only by name


class Unusable(ModelError):
    """This model cannot be had or does not run here, but another might."""


@dataclass(frozen=True)
class Candidate:
    name: str
    path: Path
    entry: Entry | None  # None: a file of the user's own

    def context_tokens(self, settings: Settings) -> int:
        return settings.context_tokens or (
            self.entry.context_tokens if self.entry else CONTEXT_TOKENS
        )

    @property
    def template(self) -> str:
        name = self.entry.template if self.entry else ""
        return Path(__file__).with_name(name).read_text(encoding="utf-8") if name else ""

    @property
    def verdict(self) -> str:
        """How its last trial went: "passed", "failed", or "" when it has had none."""
        with suppress(OSError):
            return self.path.with_suffix(".trial").read_text()
        return ""

    def remember(self, verdict: str) -> None:
        with suppress(OSError):  # a read-only folder only means another trial next time
            if self.entry and verdict != self.verdict:
                self.path.with_suffix(".trial").write_text(verdict)


def candidate(name: str, settings: Settings) -> Candidate:
    if entry := CATALOG.get(name.lower()):
        return Candidate(entry.name, settings.models_folder / f"{entry.name}.gguf", entry)
    path = Path(name.strip("\"'"))  # "Copy as path" adds the quotes
    with suppress(RuntimeError):  # ~nobody
        path = path.expanduser()
    return Candidate(path.name, path, None)


def helper(entry: Entry, settings: Settings) -> Candidate:
    """The reranker, the finder or the checks' model. Each is kept as a folder."""
    return Candidate(entry.name, settings.models_folder / entry.name, entry)


def candidates(name: str | None, settings: Settings) -> list[Candidate]:
    """The named model alone, or else the defaults: those on disk first, those that failed last."""
    if name:
        return [candidate(name, settings)]
    best, *others = (candidate(default, settings) for default in DEFAULTS)
    if (kept := candidate(IF_ON_DISK, settings)).path.exists():
        others.insert(0, kept)
    accepted = choice_file(settings).exists() and choice_file(settings).read_text() == "accepted"

    def order(model: Candidate) -> tuple[bool, bool]:
        wanted = model.path.exists() or (accepted and model is best)
        return model.verdict == "failed", not wanted

    return sorted([best, *others], key=order)


def choice_file(settings: Settings) -> Path:
    """Holds the answer to the offer of the best model, from someone who had another."""
    return settings.home / f"{DEFAULTS[0]}.offer"


def model_names(settings: Settings) -> list[str]:
    """What to offer, starting with the model that is used when none is named."""
    return list(dict.fromkeys([*(each.name for each in candidates(None, settings)), IF_ON_DISK]))


def pending_download(choice: ModelChoice, settings: Settings) -> str | None:
    """What the first question will download, as a sentence. None when there is nothing to fetch."""
    if provider_named(choice.provider).id != "builtin":
        return None
    first = candidates((choice.model or "").strip(), settings)[0]
    if first.entry is None or first.path.exists():
        return None
    amount = size(first.entry.total_bytes)
    if weights := FROM_WEIGHTS.get(first.name):
        amount += f", or {size(weights.download_bytes)} if it has to be converted here"
    return (
        f"The first question downloads the built-in model, {first.name} ({amount}). "
        "This happens only once."
    )


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
