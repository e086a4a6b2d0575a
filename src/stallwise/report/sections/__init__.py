"""One module for each section. Each gives its findings in words, its blocks, and what to act on."""
