"""Predicting a number for a listing from its text, categorical features and numbers. Prices and deals share it."""
