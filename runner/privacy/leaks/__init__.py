"""Finds what is private in text and in JSON."""

from runner.privacy.leaks.base import ADDRESS, HOME, HOST, KEY, OWN, REDACTED, USER, Leak, is_random
from runner.privacy.leaks.known import SHORTEST_SECRET
from runner.privacy.leaks.search import Known, find, kind_of_item, named_items

__all__ = [
    "ADDRESS",
    "HOME",
    "HOST",
    "KEY",
    "OWN",
    "REDACTED",
    "SHORTEST_SECRET",
    "USER",
    "Known",
    "Leak",
    "find",
    "is_random",
    "kind_of_item",
    "named_items",
]
