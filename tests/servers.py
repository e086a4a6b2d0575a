"""Real servers on loopback, which install themselves from conda-forge."""

import json
import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

from pyarrow import fs

from stallwise.runtime.conda_forge import installed

HOST, PASSWORD, ACCESS_KEY, SECRET_KEY = "127.0.0.1", "sesame@1/2%", "stallwise", "opensesame"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        # A master that is still starting answers with HTML.
        with suppress(OSError, json.JSONDecodeError):
            if found := condition():
                return found
        time.sleep(0.02)
    raise TimeoutError


def kill_tree(process):
    import psutil

    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(process.pid)
        for member in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@contextmanager
def running(command, folder, **options):
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options)
        try:
            yield process
        finally:
            kill_tree(process)


@contextmanager
def postgres_server():
    """Yields the address of its superuser, without a database."""
    # Postgres refuses to run as root, and another user cannot enter root's cache.
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        with patch.dict(os.environ, {"STALLWISE_CACHE": name} if user else {}):
            programs = installed("postgresql", "18.6", "") / "bin"
        (folder / "password").write_text(PASSWORD)
        if user:
            subprocess.run(["chown", "-R", user, folder], check=True)
        options = ["--username=owner", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        initdb = [programs / "initdb", "--no-sync", *options, "data"]
        subprocess.run(initdb, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        with running([programs / "postgres", "-D", "data", "-h", HOST, "-p", port, "-k", ""], folder, user=user):
            wait_for(lambda: not subprocess.call([programs / "pg_isready", "-q", "-h", HOST, "-p", port]), 60)
            yield f"postgresql://owner:{quote(PASSWORD, safe='')}@{HOST}:{port}"


@contextmanager
def s3_server():
    """Yields a client, with the environment set so that no client looks anywhere else."""
    program = installed("seaweedfs", "4.18", "") / "bin/weed"
    keys = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    with tempfile.TemporaryDirectory() as name:
        Path(name, "s3.json").write_text(json.dumps({"identities": [identity]}))
        names = [f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        command = [program, "server", "-s3", "-s3.config=s3.json", "-dir=.", f"-ip={HOST}", f"-ip.bind={HOST}"]
        command += ["-master.telemetry=false", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=99"]
        command += [f"-{part}.localSocket={name}/{part}.sock" for part in ("filer", "s3")]
        command += [f"-{option}={port}" for option, port in ports.items()]
        environment = {
            **dict.fromkeys(["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"], f"http://{HOST}:{ports['s3.port']}"),
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        with running(command, Path(name)), patch.dict(os.environ, environment):
            wait_for(lambda: socket.create_connection((HOST, ports["s3.port"])), 60).close()
            client = fs.S3FileSystem(endpoint_override=environment["AWS_ENDPOINT_URL"], allow_bucket_creation=True)
            wait_for(lambda: client.create_dir("shop") is None, 60)
            yield client


def free_ports(count):
    ports = set()
    while len(ports) < count:
        ports.add(free_port())
    return ports
