import os
import subprocess

from support import BIN, ROOT

PRESET = """
settings: {rating_max: 10}
sources:
  stock: {files: [stock.csv], columns: [sku, cents]}
  scores: {files: [scores.csv], columns: [sku, score]}
inputs:
  listings: {from: stock, select: "select line, sku as listing_id, cents::int / 100 as price, colour from stock"}
  ratings: {from: scores, select: "select line, sku as listing_id, score as rating from scores"}
"""


def test_check_says_what_a_build_would_do_with_a_users_own_preset_and_touches_nothing(project):
    project.write(stock="SKU,Cents,Colour\na,250,red\n,1,\n", scores="sku,score\na,8.37\n")
    (project.folder / "mine.yml").write_text(PRESET)
    command = [BIN / "stallwise", "check", project.data_dir, "--vars", f"{{preset: {project.folder / 'mine.yml'}}}"]
    environment = os.environ | {"STALLWISE_WAREHOUSE": str(project.warehouse)}
    output = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True).stdout

    assert "listings in stock.csv: listing_id, price; other columns: colour" in output
    assert "listings in stock.csv: listing_id is empty (1, the first on line 3)" in output
    assert "ratings: will be skipped: the ratings are averages, not votes" in output
    assert not project.warehouse.exists()
