"""What work runs on: engines, memory, threads, progress, errors, and the toolchains that install themselves."""

import os

# Both libraries report their use unless this is set before they are imported, which is always after this package.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
