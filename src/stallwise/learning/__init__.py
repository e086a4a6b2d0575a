"""Predicting a number for a listing from its text, labels and numbers. Prices and deals share it."""
