"""Characters that Unicode keeps for a program's own use. They carry what a format knows of a value through its text."""

# Follows a fraction that the format holds as a number, to which no decimal separator applies.
NUMBER_MARK = "\ufdd0"
# Stands between the items of a list.
LIST_MARK = "\ufdd2"


def list_separator(name: str) -> str:
    """In a column of this name, a list is the levels of a category, sentences, or else a list with commas."""
    return {"category": " > ", "title": " ", "description": " ", "text": " "}.get(name, ", ")


def with_lists_joined(text: str, name: str) -> str:
    return f"replace({text}, '{LIST_MARK}', '{list_separator(name)}')"


def unmarked(text: str, name: str) -> str:
    return f"replace({with_lists_joined(text, name)}, '{NUMBER_MARK}', '')"
