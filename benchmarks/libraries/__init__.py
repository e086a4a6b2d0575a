"""Other people's libraries, each set up for a task as its documentation advises. `make peers` installs them.

A module is imported only by the process that is timed, so that each peer pays for its own imports and no others.
"""
