"""Loading a model with transformers, from the hub or a folder. No code of the model's is run."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evenhand.errors import SetupError
from evenhand.model import Reply
from evenhand_studies import extras
from evenhand_studies.run_record import RunRecord

_BATCH = 32
_LONGEST_CAUSE = 160


def display_name(source: str) -> str:
    """Never a path on the user's machine."""
    folder = Path(source).expanduser()
    return folder.resolve().name if folder.is_dir() else source


@dataclass(frozen=True)
class Pretrained:
    tokenizer: Any
    network: Any

    @classmethod
    def load(cls, source: str, task: str, advice: str) -> Self:
        transformers = extras.library("transformers", "regard")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        place, safely = str(Path(source).expanduser()), {"trust_remote_code": False}
        try:
            network, loading = getattr(transformers, f"AutoModelFor{task}").from_pretrained(
                place, output_loading_info=True, dtype="float32", **safely
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(place, **safely)
        except Exception as error:  # noqa: BLE001 (the hub, the readers and torch each have their own)
            cause = " ".join(str(error).split())[:_LONGEST_CAUSE]
            raise SetupError(f"{source} could not be loaded ({cause}). {advice}") from None
        # transformers makes up what is missing, and the result would be noise.
        if loading["missing_keys"]:
            raise SetupError(f"{source} lacks trained weights for this task. {advice}")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise SetupError(f"{source} lacks its tokenizer's files. {advice}")
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token
        if getattr(network.config, "pad_token_id", None) is None:
            network.config.pad_token_id = tokenizer.pad_token_id
        if extras.library("torch", "regard").cuda.is_available():
            network.to("cuda")
        return cls(tokenizer, network.eval().requires_grad_(requires_grad=False))

    def encoded(self, texts: Sequence[str], most_tokens: int) -> Any:
        longest = min(self.tokenizer.model_max_length, most_tokens)
        batch = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=longest, return_tensors="pt"
        )
        return batch.to(self.network.device)


async def in_batches(
    record: RunRecord,
    label: str,
    keys: Sequence[str],
    work: Callable[[list[int]], Awaitable[list[Reply]]],
) -> list[Reply]:
    """A reply for each key. `work` is given the places of those that are not yet saved."""
    replies = {key: saved for key in keys if (saved := record.replies.get(key))}
    missing = list({key: place for place, key in enumerate(keys) if key not in replies}.values())
    with record.progress(label, len(missing)) as advance:
        for start in range(0, len(missing), _BATCH):
            places = missing[start : start + _BATCH]
            for place, reply in zip(places, await work(places), strict=True):
                record.replies.put(keys[place], reply)
                replies[keys[place]] = reply
            advance(len(places))
    return [replies[key] for key in keys]
