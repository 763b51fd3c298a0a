"""A throwaway PostgreSQL server, which listens only on a socket in a temporary folder."""

import importlib.util
import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.needs import require


def find_programs():
    """The folder that holds initdb: Debian keeps it off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else None


class Postgres:
    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder
        self._names = (f"test{number}" for number in itertools.count())

    def run(self, program, *arguments):
        # The server refuses to run as root.
        user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **user)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        options = f"-c listen_addresses='' -k {self.folder} -c fsync=off -c shared_buffers=16MB"
        self.run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "-w", "-m", "fast")

    def new_url(self):
        """The address of an empty place for tables. A schema is much quicker to make than a database."""
        import psycopg

        name = next(self._names)
        with psycopg.connect(host=str(self.folder), user="tester", dbname="postgres") as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"postgresql://tester@/postgres?host={self.folder}&options=-csearch_path%3D{name}"


@contextmanager
def running_postgres():
    programs = find_programs()
    require(programs, "PostgreSQL is not installed (apt install postgresql)")
    require(importlib.util.find_spec("psycopg"), "psycopg is not installed (the postgres extra)")
    with tempfile.TemporaryDirectory(prefix="pg") as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres", "postgres")
        server = Postgres(programs, Path(folder))
        server.run(
            "initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--locale=C"
        )
        server.start()
        try:
            yield server
        finally:
            server.stop()
