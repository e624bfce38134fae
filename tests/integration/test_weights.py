import hashlib

import pytest
from fastapi import FastAPI, HTTPException, Request, Response

from evenhand import web
from evenhand.errors import SetupError
from evenhand.local import programs, weights

CONTENT = bytes(range(256)) * 100


@pytest.fixture
async def ranges_asked(monkeypatch):
    hub, asked = FastAPI(), []

    @hub.get("/owner/repo/resolve/main/{name}")
    def file(name: str, request: Request):
        if name != "model.gguf":
            raise HTTPException(404)
        asked.append(int(request.headers["Range"].removeprefix("bytes=").rstrip("-")))
        tag = {"ETag": f'"{hashlib.sha256(CONTENT).hexdigest()}"'}
        return Response(CONTENT[asked[-1] :], 206, tag)

    async with web.serving(hub, web.listen("127.0.0.1", 0)) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        yield asked


def interrupted(cache, content):
    folder = cache / "models/owner--repo"
    folder.mkdir(parents=True)
    (folder / "model.gguf.partial").write_bytes(content)


async def test_a_download_resumes_and_is_then_cached(ranges_asked, tmp_path):
    interrupted(tmp_path, CONTENT[:1000])
    for _ in range(2):
        assert (await weights.obtain("owner/repo/model.gguf", tmp_path)).read_bytes() == CONTENT
    assert ranges_asked == [1000]


async def test_a_damaged_download_is_thrown_away(ranges_asked, tmp_path):
    interrupted(tmp_path, b"garbage")
    with pytest.raises(SetupError, match="damaged"):
        await weights.obtain("owner/repo/model.gguf", tmp_path)
    assert (await weights.obtain("owner/repo/model.gguf", tmp_path)).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("source", "cause"), [("owner/repo", "404"), ("here/missing.gguf", "neither a file")]
)
async def test_a_wrong_name_is_explained(ranges_asked, tmp_path, source, cause):
    with pytest.raises(SetupError, match=cause):
        await weights.obtain(source, tmp_path)


async def test_a_program_that_cannot_be_had_gives_the_install_line(tmp_path, monkeypatch):
    async def offline(*_):
        raise OSError("no network")

    monkeypatch.setattr(programs, "_from_conda_forge", offline)
    program = programs.Program("no-such-program", "x", None, {"sh": "get it"})
    with pytest.raises(SetupError, match=r"no network.*Install it with: get it"):
        await programs.obtain(program, tmp_path)
