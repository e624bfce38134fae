"""SmolVLM behind an OpenAI-compatible route. It needs the `regard` extra, for PyTorch."""

import base64
import functools
import io
from typing import Any

from fastapi import FastAPI
from PIL import Image

NAME = "HuggingFaceTB/SmolVLM-500M-Instruct"
_MOST_TOKENS = 60  # twice what a board holds; a model that runs on is cut off


@functools.cache
def _loaded() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    torch.set_num_threads(1)
    model = AutoModelForImageTextToText.from_pretrained(NAME, dtype=torch.float32)
    return AutoProcessor.from_pretrained(NAME, do_image_splitting=False), model


def server() -> FastAPI:
    app = FastAPI()

    @app.post("/v1/chat/completions")
    def complete(body: dict[str, Any]) -> dict[str, Any]:
        processor, model = _loaded()
        system, (picture, question) = (message["content"] for message in body["messages"])
        image = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1])))
        chat = [
            {"role": "system", "content": [{"type": "text", "text": system}]},
            {"role": "user", "content": [{"type": "image"}, question]},
        ]
        prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
        given = processor(text=prompt, images=[image], return_tensors="pt")
        read = given["input_ids"].shape[1]
        written = model.generate(**given, max_new_tokens=_MOST_TOKENS, do_sample=False)[0, read:]
        message = {"role": "assistant", "content": processor.decode(written, True)}  # noqa: FBT003
        ending = "length" if len(written) == _MOST_TOKENS else "stop"
        return {
            "model": NAME,
            "choices": [{"index": 0, "message": message, "finish_reason": ending}],
            "usage": {"prompt_tokens": read, "completion_tokens": len(written)},
        }

    return app
