"""A throwaway PostgreSQL on loopback. Tests get it as the fixture `postgres`:

url = postgres.create_database("CREATE TABLE orders (id int)")
with psycopg.connect(url) as connection: ...
"""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest


class Postgres:
    user = "owner"

    def __init__(self, port, password, log):
        self.port, self.password, self.log = port, password, log

    def url(self, database="postgres"):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{quote(database, safe='')}"

    def execute(self, script, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(script)

    def create_database(self, script="", name="shop"):
        """Returns the URL of a new database, in which the script has run. It replaces any earlier one of that name."""
        quoted = '"' + name.replace('"', '""') + '"'
        self.execute(f"DROP DATABASE IF EXISTS {quoted} WITH (FORCE)")
        self.execute(f"CREATE DATABASE {quoted}")
        self.execute(script, name)
        return self.url(name)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def find_programs():
    """Debian keeps the server's programs off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    if initdb is None:
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)("needs PostgreSQL")
    return Path(initdb).resolve().parent


def unprivileged_account():
    """PostgreSQL refuses to run as root."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def run_postgres():
    programs, account = find_programs(), unprivileged_account()
    # Only its owner can enter pytest's own temporary folder.
    with tempfile.TemporaryDirectory(prefix="disambig-postgres-") as name, pytest.MonkeyPatch.context() as patch:
        for variable in [variable for variable in os.environ if variable.startswith("PG")]:
            patch.delenv(variable)  # a developer's settings could lead to another server
        folder = Path(name)
        server = Postgres(free_port(), secrets.token_hex(12), folder / "log")
        (folder / "password").write_text(server.password)
        for path in (folder, folder / "password") if account else ():
            os.chown(path, account["user"], account["group"])

        def run(program, *args):
            command = [programs / program, "--pgdata=data", *args]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, **account)
            assert done.returncode == 0, done.stderr + (server.log.read_text() if server.log.exists() else "")

        login = [f"--username={server.user}", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        with (folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {server.port}\n")
            settings.write("unix_socket_directories = ''\nfsync = off\nshared_buffers = 16MB\n")
        run("pg_ctl", "start", "--wait", "--log=log")
        try:
            yield server
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
