"""Databases and S3: rows and files in and out, with their secrets kept out of every message."""
