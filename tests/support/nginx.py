"""nginx with TLS, set up by the block in docs/deployment.md."""

import os
import re
import shutil
import socket
import subprocess

from litscreen.demo.service import LOOPBACK, Service
from tests.support.compose import ROOT
from tests.support.requirements import require

BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx(Service):
    """`local` swaps the manual's ports for those of the servers behind it."""

    def __init__(self, folder, port, local):
        program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
        require(program and shutil.which("openssl"), "nginx and openssl")
        self.port = port
        folder.mkdir()
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
        files = ["-keyout", "key.pem", "-out", "certificate.pem"]
        subprocess.run([*certify.split(), *files], cwd=folder, check=True, capture_output=True)

        manual = (ROOT / "docs/deployment.md").read_text()
        [server] = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
        server = local(server).replace("listen 443", f"listen {LOOPBACK}:{port}")
        server = server.replace("/etc/tls", str(folder))
        buffers = "".join(f"{name}_temp_path {folder / name};" for name in BUFFERS)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
            f"http {{ access_log {folder}/access.log; {buffers}\n{server}}}"
        )
        command = [program, "-e", "stderr", "-c", folder / "nginx.conf"]
        super().__init__("nginx", command, os.environ, folder / "nginx.log", self._listens)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0
