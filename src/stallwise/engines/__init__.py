"""Where the work that grows with the data runs, and in how much memory."""
