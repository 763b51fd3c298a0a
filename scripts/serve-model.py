"""What scripts/model-server runs."""

import argparse
import os
import sys
import threading
from contextlib import suppress

from playground.cli.choices import download
from playground.core.errors import InputError
from playground.core.model import Model
from playground.local.child import serve
from playground.local.files import BUILT_IN, needs_download

parser = argparse.ArgumentParser(prog="scripts/model-server")
parser.add_argument("--prepare", action="store_true")
parser.add_argument("--port", type=int, default=8080)
parser.add_argument("--threads", "-t", type=int, default=0)
parser.add_argument("--ctx-size", "-c", type=int, default=2048)
options = parser.parse_args()

try:
    for name in BUILT_IN if options.prepare else ["smol"]:
        if needs_download(model := Model("local", name)):
            download(model)
except InputError as error:
    sys.exit(str(error))
if not options.prepare:
    path = str(BUILT_IN["smol"].path)
    server = serve(path, "smol", options.ctx_size, port=options.port, threads=options.threads)
    print(f"Serving {server.listening_address}/v1", file=sys.stderr, flush=True)
    with suppress(KeyboardInterrupt):
        threading.Event().wait()
    os._exit(0)
