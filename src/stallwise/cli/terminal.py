"""Showing users' text."""


def printable(text: str) -> str:
    """It must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
