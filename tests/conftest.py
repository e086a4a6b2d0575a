import os
from pathlib import Path

import pytest
from hypothesis import settings
from support import Project

from stallwise.demo.files import Size, write_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# Two test workers share the cores, and OpenMP's idle threads spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The warehouse of a bare `dbt build`, with the demo's planted truth beside it. Tests only read it."""
    project = Project(tmp_path_factory.mktemp("demo"))
    project.dbt("build", parses=True)
    write_demo(project.data_dir, Size())
    return project


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("STALLWISE_REAL_DATA"):
        pytest.skip("STALLWISE_REAL_DATA is not set")
    return Path(os.environ["STALLWISE_REAL_DATA"]).resolve()
