"""What a fit did on a sample rather than on all its rows, for the run's reason in model_runs."""

_notes: dict[str, str] = {}


def note_sample(purpose: str, used: int, total: int, unit: str) -> None:
    """Of several notes with one purpose, the last stands."""
    if used < total:
        _notes[purpose] = f"{purpose} on {used:,} of {total:,} {unit}"


def take_sample_notes() -> list[str]:
    """Those made since the last call."""
    notes = [_notes[purpose] for purpose in sorted(_notes)]
    _notes.clear()
    return notes
