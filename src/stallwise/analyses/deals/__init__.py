"""The probability that a listing ends in a deal."""
