"""The `stallwise` command."""
