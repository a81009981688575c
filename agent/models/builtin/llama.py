"""The child process that serves a model. All of llama.cpp's parameters are here."""

import threading

from agent.events import Json
from agent.models.builtin.child import Report


def serve(job: Json, report: Report) -> None:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = job["path"]
    params.n_parallel = 1  # one request at a time; the others queue
    params.n_ctx = job["context_tokens"]
    # The json protocol moves between a few fixed prompts. Kept here, each is read only once.
    params.cache_ram_mib = 900
    params.n_batch = params.n_ubatch = 128  # it notices Stop only between batches of a prompt
    params.enable_reasoning = 0  # thinking takes minutes on a processor
    params.default_template_kwargs = {"enable_thinking": "false"}
    # Weights are rearranged for the processor, so a mapped file would hold them a second time.
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    # On a processor, it writes a quarter faster without.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.warmup = False
    params.verbosity = 1  # errors only

    # Any page in the user's browser can reach a loopback port, hence the key.
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [job["key"]]
    params.ui = False
    params.endpoint_slots = False

    server = xllamacpp.Server(params)
    report({"address": server.listening_address})
    threading.Event().wait()
