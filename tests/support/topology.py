"""The services of docker-compose.yml as plain processes, with the file's commands and settings.

Only addresses and folders are swapped for local ones.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

from litscreen.demo.label_studio import find_label_studio
from litscreen.demo.service import LOOPBACK, Service, free_port
from tests.support.backend import Backend
from tests.support.compose import filled_in, read_services
from tests.support.label_studio import User

SERVICES = (
    "redis",
    "label-studio",
    "backend",
    "round-worker",
    "encoding-worker",
    "training-worker",
)


class Topology:
    def __init__(self, folder, postgres, stack, **values):
        """`values` are lines of .env."""
        self.folder, self.stack = folder, stack
        self.values = filled_in() | {"BANNED_SUBNETS": "169.254.0.0/16,10.0.0.0/8"} | values
        self.services = read_services(self.values)
        self.ports = {port: str(free_port()) for port in ("6379", "8080", "9090")}
        self.databases = {name: postgres.new_database() for name in ("litscreen", "labelstudio")}

    def local(self, text):
        hosts = r"0\.0\.0\.0$|(?<=//)(label-studio|backend\.litscreen\.internal)|(?<=@)redis"
        text = re.sub(r"\b(6379|8080|9090)\b", lambda port: self.ports[port[0]], text)
        return re.sub(hosts, LOOPBACK, text)

    def environment(self, name):
        found = {k: self.local(v) for k, v in self.services[name]["environment"].items()}
        if "POSTGRE_HOST" in found:
            url = urlsplit(self.databases["labelstudio"])
            found["LABEL_STUDIO_BASE_DATA_DIR"] = str(self.folder / "label-studio")
            found |= {
                "POSTGRE_HOST": url.hostname,
                "POSTGRE_PORT": str(url.port),
                "POSTGRE_NAME": url.path[1:],
                "POSTGRE_USER": url.username,
                "POSTGRE_PASSWORD": url.password,
            }
        if "LITSCREEN_URL" in found:
            found["LITSCREEN_DATABASE_URL"] = self.databases["litscreen"]
            found["LITSCREEN_DATA_DIR"] = str(self.folder / "data")
        programs = (Path(sys.executable).parent, find_label_studio().parent, os.environ["PATH"])
        return {**os.environ, **found, "PATH": os.pathsep.join(map(str, programs))}

    def passes_health_check(self, name):
        kind, *command = map(self.local, self.services[name]["healthcheck"]["test"])
        if name == "redis":
            command = [command[0].replace("redis-cli", f"redis-cli -p {self.ports['6379']}")]
        check = subprocess.run(
            command, shell=kind == "CMD-SHELL", env=self.environment(name), capture_output=True
        )
        return check.returncode == 0

    def start(self, name):
        command = [self.local(word) for word in self.services[name]["command"]]
        if name == "redis":
            command += ["--bind", LOOPBACK, "--port", self.ports["6379"], "--dir", self.folder]
        log = self.folder / f"{name}.log"
        service = Service(
            name, command, self.environment(name), log, lambda: self.passes_health_check(name)
        )
        self.stack.callback(service.kill)
        # Here all workers share a host name, so only the first can be seen to fail its check.
        assert name in ("encoding-worker", "training-worker") or not service.is_ready()
        service.start()
        return service

    def terminal(self):
        """Never started: it stands for `docker compose exec backend litscreen ...`."""
        settings = {
            name.removeprefix("LITSCREEN_").lower(): value
            for name, value in self.environment("backend").items()
            if name.startswith("LITSCREEN_") and value
        }
        return Backend(self.folder, **settings | {"data_dir": self.folder / "data"})

    def admin(self):
        names = ("ADMIN_EMAIL", "ADMIN_PASSWORD", "LABEL_STUDIO_TOKEN")
        return User(f"http://{LOOPBACK}:{self.ports['8080']}", *map(self.values.get, names))
