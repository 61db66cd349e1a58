"""The linloss command."""

from linloss._cli.run import main

__all__ = ["main"]
