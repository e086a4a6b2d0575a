"""dbt, on a manifest that was parsed before: `python parsed_dbt.py MANIFEST ARGUMENTS...`.

Parsing is half of a small build's time, and dbt repeats it whenever a var changes. Settings are read when a run starts,
so one manifest serves them all, but for `<input>_model`, which is an edge of the graph.
"""

import sys
from pathlib import Path

from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from dbt.parser.manifest import extended_mashumuro_decoder

manifest = Manifest.from_msgpack(Path(sys.argv[1]).read_bytes(), decoder=extended_mashumuro_decoder)
manifest.build_flat_graph()
sys.exit(not dbtRunner(manifest).invoke(sys.argv[2:]).success)
