"""One module for each section. Each gives its finding in words, and its blocks."""
