from stallwise.runtime.code_version import path_fingerprint, reached_from
from stallwise.runtime.project import LIBRARY_FOLDER


def reached(analysis):
    sources, libraries = reached_from([f"stallwise.analyses.{analysis}.analysis"])
    return {path.relative_to(LIBRARY_FOLDER).as_posix() for path in sources} | set(libraries)


def test_a_fits_fingerprint_covers_its_own_code_and_libraries_and_no_others():
    ratings, deals, prices = reached("ratings"), reached("deals"), reached("prices.categories")
    assert {"analyses/ratings/priors.py", "runs/analysis.py", "scipy"} <= ratings
    assert {"analyses/listing_model/trees.py", "text/tokens.py", "lightgbm", "scikit-learn"} <= deals
    assert {"analyses/prices/categories/categories.stan", "cmdstanpy"} <= prices
    assert not {"analyses/listing_model/trees.py", "lightgbm", "cmdstanpy"} & ratings
    assert not [name for name in ratings | deals | prices if name.startswith(("cli/", "report/", "warehouse/"))]


def test_a_folders_fingerprint_follows_its_files(tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "onnx/model.onnx").write_text("first")
    first = path_fingerprint(str(tmp_path))
    (tmp_path / ".lock").touch()
    assert path_fingerprint(str(tmp_path)) == first
    (tmp_path / "onnx/model.onnx").write_text("other")
    assert path_fingerprint(str(tmp_path)) != first
