"""The one way in which Evenhand talks to a language model."""

from evenhand.model.cache import ReplyCache
from evenhand.model.client import Conversation, Model
from evenhand.model.request import Endpoint, Message, Reply, Request

__all__ = ["Conversation", "Endpoint", "Message", "Model", "Reply", "ReplyCache", "Request"]
