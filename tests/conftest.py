import os
from pathlib import Path

# Two test workers share the cores, and OpenMP's idle threads spin. The libraries read it as they are imported.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import marketplace
import pytest
from filelock import FileLock
from hypothesis import settings
from support import SMALL, Project

import stallwise
from stallwise.demo.files import Size, write_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"project", "demo", "small", "planted", "singapore"} & set(item.fixturenames):
            item.add_marker(pytest.mark.dbt)
        if "singapore" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def shared(tmp_path_factory, name, build):
    """A project that the first worker to want it builds for all. Tests only read it, or copy it."""
    base = tmp_path_factory.getbasetemp()
    project = Project((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name)
    with FileLock(f"{project.folder}.lock"):
        if not (project.folder / "output.txt").exists():
            project.folder.mkdir()
            (project.folder / "output.txt").write_text(build(project))
    return project


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The warehouse of a bare `dbt build`, with the demo's planted truth beside it."""

    def build(project):
        write_demo(project.data_dir, Size())
        return project.dbt("build", env={"STALLWISE_UNIT_TESTS": "True"})

    return shared(tmp_path_factory, "demo", build)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A small marketplace with one bad rating, after `dbt run` and a bare `dbt test`."""

    def build(project):
        write_demo(project.data_dir, SMALL)
        with (project.data_dir / "ratings.csv").open("a") as ratings:
            ratings.write("R0,U000001,L000001,,9\n")
        project.dbt("run", data_dir=project.data_dir, dataset="small")
        assert not project.published.exists()
        return project.dbt("test")

    return shared(tmp_path_factory, "small", build)


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """The prices and deals of a marketplace whose demand curve is known."""

    def build(project):
        return project.write(listings=marketplace.listings()).build(*marketplace.TABLES, **marketplace.SETTINGS)

    return shared(tmp_path_factory, "planted", build)


@pytest.fixture(scope="session")
def market(planted):
    return stallwise.open(planted.folder)


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("STALLWISE_REAL_DATA"):
        pytest.skip("STALLWISE_REAL_DATA is not set")
    return Path(os.environ["STALLWISE_REAL_DATA"]).resolve()


@pytest.fixture(scope="session")
def singapore(tmp_path_factory, real_data):
    """Inside Airbnb's Singapore, with every analysis that it allows."""

    def build(project):
        return project.build(data_dir=real_data / "data/inside_airbnb", preset="inside_airbnb", text_encoder="none")

    return shared(tmp_path_factory, "singapore", build)
