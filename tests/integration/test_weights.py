import hashlib

import pytest
from fastapi import FastAPI, HTTPException, Request, Response

from evenhand.errors import SetupError
from evenhand.local import programs, web, weights

CONTENT = bytes(range(256)) * 100


@pytest.fixture
async def fetched(monkeypatch):
    hub, asked = FastAPI(), []

    @hub.api_route("/owner/repo/resolve/{revision}/{name}", methods=["GET", "HEAD"])
    def file(name: str, request: Request):
        if name != "model.gguf":
            raise HTTPException(404, headers={"X-Error-Code": "EntryNotFound"})
        asked.extend([name] * (request.method == "GET"))
        about = {"ETag": f'"{hashlib.sha256(CONTENT).hexdigest()}"', "X-Repo-Commit": "a" * 40}
        return Response(CONTENT, headers=about)

    async with web.serving(hub, web.listen("127.0.0.1", 0)) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        yield asked


async def test_a_download_is_cached(fetched, tmp_path):
    for _ in range(2):
        assert (await weights.obtain("owner/repo/model.gguf", tmp_path)).read_bytes() == CONTENT
    assert fetched == ["model.gguf"]


@pytest.mark.parametrize(
    ("source", "cause"), [("owner/repo", "404"), ("here/missing.gguf", "neither a file")]
)
async def test_a_wrong_name_is_explained(fetched, tmp_path, source, cause):
    with pytest.raises(SetupError, match=cause):
        await weights.obtain(source, tmp_path)


async def test_a_program_that_cannot_be_had_gives_the_install_line(tmp_path, monkeypatch):
    async def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("rattler.solve", offline)
    program = programs.Program("no-such-program", "x", None, {"sh": "get it"})
    with pytest.raises(SetupError, match=r"no network.*Install it with: get it"):
        await programs.obtain(program, tmp_path)
