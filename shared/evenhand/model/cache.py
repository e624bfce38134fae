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
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        lines = (line.partition(b" ") for line in path.read_bytes().split(b"\n"))
        self._replies = {key: reply for key, _, reply in lines}

    @staticmethod
    def key(model: str, request: Request, run: int) -> str:
        fields = asdict(request)
        del fields["repeated"], fields["task"]  # they have no bearing on the reply
        fields["grammar"] = None  # here and below, so that replies kept earlier are still found
        if request.image is None:
            del fields["image"]
        asked = json.dumps([model, fields, run], sort_keys=True)
        return hashlib.sha256(asked.encode()).hexdigest()

    def get(self, key: str) -> Reply | None:
        try:
            return Reply.model_validate_json(self._replies[key.encode()])
        except (KeyError, ValueError):  # a line torn by an interruption is asked for again
            return None

    def put(self, key: str, reply: Reply) -> None:
        self._replies[key.encode()] = written = reply.model_dump_json().encode()
        with self._path.open("ab") as file:
            file.write(b"\n%b %b" % (key.encode(), written))
