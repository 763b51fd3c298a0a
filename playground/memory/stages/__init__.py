"""The four stages that every policy passes through, in this order."""

from playground.memory.stages.pin import pin
from playground.memory.stages.recent import keep_recent
from playground.memory.stages.retrieve import retrieve
from playground.memory.stages.summarise import summarise

__all__ = ["keep_recent", "pin", "retrieve", "summarise"]
