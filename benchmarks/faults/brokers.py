"""A three-node JetStream cluster on loopback."""

import json
import shutil
import subprocess
from pathlib import Path

from evenhand.local.children import free_port


class Brokers:
    def __init__(self, program: Path, folder: Path) -> None:
        self.names = ("n1", "n2", "n3")
        self._program, self._folder = program, folder
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        clients = {name: f"127.0.0.1:{free_port()}" for name in self.names}
        routes = {name: f"127.0.0.1:{free_port()}" for name in self.names}
        self.url = ",".join(f"nats://{address}" for address in clients.values())
        for name in self.names:
            peers = [f"nats://{address}" for address in routes.values()]
            config = {
                "server_name": name,
                "listen": clients[name],
                "jetstream": {"store_dir": str(folder / name)},
                "cluster": {"name": "faults", "listen": routes[name], "routes": peers},
            }
            (folder / f"{name}.conf").write_text(json.dumps(config, indent=2), encoding="utf-8")

    def start(self, *names: str) -> None:
        for name in names or self.names:
            with (self._folder / f"{name}.log").open("ab") as log:
                command = [self._program, "--config", self._folder / f"{name}.conf"]
                self._running[name] = subprocess.Popen(command, stdout=log, stderr=log)

    def stop(self) -> None:
        """All of them, as an operator would."""
        for process in self._running.values():
            process.terminate()
        while self._running:
            self._running.popitem()[1].wait()

    def wipe(self) -> None:
        """Every node's disk at once."""
        self.kill()
        for name in self.names:
            shutil.rmtree(self._folder / name)
        self.start()

    def kill(self, *names: str) -> None:
        for name in names or list(self._running):
            process = self._running.pop(name)
            process.kill()
            process.wait()
