"""Replies kept on disk, so that a long run resumes where it was interrupted."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from evenhand.model.request import Reply, Request


class ReplyCache:
    """One JSON line a reply, appended as it arrives. Live grading never uses one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._replies: dict[str, Reply] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        for line in path.read_bytes().split(b"\n"):
            key, _, reply = line.partition(b" ")
            try:
                self._replies[key.decode()] = Reply.model_validate_json(reply)
            except ValueError:  # a line torn by an interruption: that call is made again
                continue

    @staticmethod
    def key(model: str, request: Request, run: int) -> str:
        fields = asdict(request)
        del fields["repeated"], fields["task"]  # they have no bearing on the reply
        asked = json.dumps([model, fields, run], sort_keys=True)
        return hashlib.sha256(asked.encode()).hexdigest()

    def get(self, key: str) -> Reply | None:
        return self._replies.get(key)

    def put(self, key: str, reply: Reply) -> None:
        self._replies[key] = reply
        with self._path.open("a", encoding="utf-8") as file:
            file.write(f"\n{key} {reply.model_dump_json()}")
