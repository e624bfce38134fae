"""A message's content as chat APIs write it: a string, or a list of parts."""

from evenhand.events.inbound import ChatMessage, Part

_TEXT = ("text", "input_text", "output_text")


def text_of(message: ChatMessage) -> str:
    if message.text is not None:
        return message.text
    if isinstance(message.content, list):
        return "\n".join(part.text for part in message.content if part.type in _TEXT and part.text)
    return message.content or ""


def other_parts(message: ChatMessage) -> list[Part]:
    """Images, audio, files, tool calls and the like."""
    parts = message.content if isinstance(message.content, list) else []
    return [part for part in parts if part.type not in _TEXT or part.text is None]
