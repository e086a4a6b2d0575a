"""Answers between builds, from the published models: quotes, demand curves, comparables and moderation."""
