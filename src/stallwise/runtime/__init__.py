"""What work runs on: engines, memory, threads, progress, errors, and the toolchains that install themselves."""
