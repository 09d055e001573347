"""Two replicas behind the nginx configuration in deploy/, all on loopback."""

import contextlib

from tests.http.harness import free_port, is_listening, make_certificate, program, running, serving
from tests.support import HOME, eventually


class Replicas:
    def __init__(self, stack, folder, *options):
        nginx = program("nginx")
        self.port, self._ports = free_port(), [free_port(), free_port()]
        self.tls = make_certificate(folder / "tls.crt", folder / "tls.key")
        self._stack, self._folder = stack, folder
        self._options = [*options, "--behind-tls-proxy", "--url", f"https://localhost:{self.port}/mcp"]
        self._servers = [self._start(port) for port in self._ports]
        settings = (HOME / "deploy" / "nginx.conf").read_text("utf-8")
        for there, here in {
            "/tmp/": f"{folder}/",
            "/etc/tls/": f"{folder}/",
            "listen 8443": f"listen 127.0.0.1:{self.port}",
            "one:8000": f"127.0.0.1:{self._ports[0]}",
            "two:8000": f"127.0.0.1:{self._ports[1]}",
        }.items():
            assert there in settings
            settings = settings.replace(there, here)
        (folder / "nginx.conf").write_text(settings, "utf-8")
        command = [
            nginx,
            "-e",
            "stderr",
            "-c",
            folder / "nginx.conf",
            "-g",
            "daemon off; master_process off; user root;",
        ]
        process = stack.enter_context(running(command, folder / "nginx.log"))
        eventually(lambda: is_listening(self.port) or process.poll())
        assert process.poll() is None, (folder / "nginx.log").read_text("utf-8")

    def _start(self, port):
        return self._stack.enter_context(serving(self._folder / f"{port}.log", *self._options, port=port))

    def restart_in_turn(self):
        for number, port in enumerate(self._ports):
            self._servers[number].process.terminate()
            assert self._servers[number].process.wait(60) == 0
            self._servers[number] = self._start(port)


@contextlib.contextmanager
def replicas(folder, *options):
    with contextlib.ExitStack() as stack:
        yield Replicas(stack, folder, *options)
