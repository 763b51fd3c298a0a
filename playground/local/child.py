"""The process that runs a model. It reads its settings as one line of JSON, and prints its address.

It ends when its input closes, which happens however the app ends. It imports nothing of the app.
"""

import json
import os
import sys
from typing import Any


def serve(path: str, alias: str, window: int, key: str = "", port: int = 0, threads: int = 0) -> Any:
    """llama.cpp's server, on loopback. It serves for as long as the result is held."""
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.model_alias = path, {alias}
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], port, [key] if key else []
    params.cors_origins, params.cors_origins_explicit = "http://127.0.0.1", True
    params.ui, params.offline, params.endpoint_slots, params.verbosity = False, True, False, 1
    params.n_ctx, params.n_parallel, params.cache_ram_mib = window, 1, 0
    params.sampling.temp = 0  # Unless a request sets one, the same request gets the same reply.
    if threads:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    return xllamacpp.Server(params)


if __name__ == "__main__":
    server = serve(**json.loads(sys.stdin.readline()))
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)  # An orderly exit would wait for the reply that is being written.
