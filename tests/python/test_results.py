"""A result's warnings, and the folder that it is saved in."""

import json
import subprocess
import warnings

import pytest

import throng
from support.daemon import BINARY
from support.samples import ratio_job

MANIFEST = ".throng-results.json"


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def test_each_job_warns_at_the_callers_line(client):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        results = [client.run(ratio_job(divisor)) for divisor in (0, 1, 0)]

    assert [len(result.warnings) for result in results] == [1, 0, 1]
    assert [str(warning.message) for warning in caught] == [
        f"job {result.job_id}: {result.warnings[0]}" for result in results[::2]
    ]
    assert {(warning.category, warning.filename) for warning in caught} == {(throng.ResultWarning, __file__)}


def test_a_sweeps_table_warns_whatever_its_columns(client):
    flawed = client.submit_sweep(ratio_job(1), {"/params/inputs/divisor": [0, 1, 0]}).wait()
    sound = client.submit_sweep(ratio_job(1), {"/params/inputs/divisor": [1, 2]}).wait()

    with pytest.warns(throng.ResultWarning, match="2 of 3 jobs: The column `ratio`"):
        assert flawed.table(["outputs.divisor"])["warnings"].notna().tolist() == [True, False, True]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert "warnings" not in sound.table()


@pytest.mark.parametrize("name", ["ratios.csv", "summary.json"])
def test_save_replaces_no_file_of_the_users(client, tmp_path, name):
    result = client.run(ratio_job(2))
    result.save(tmp_path)
    (tmp_path / name).write_text("edited")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    with pytest.raises(FileExistsError, match=name):
        result.save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_save_and_the_command_line_replace_each_others_results(client, tmp_path):
    def run(*options):
        command = [BINARY, "submit", "-", "--url", client.url, "--out", tmp_path, *options]
        subprocess.run(command, input=json.dumps(ratio_job(1, "first")), text=True, check=True)

    (tmp_path / "notes.txt").write_text("mine")
    run("--vary", "/seed=1,2")
    assert "2/first.csv" in names_in(tmp_path)
    client.run(ratio_job(2, "second")).save(tmp_path)
    assert names_in(tmp_path) == {"notes.txt", MANIFEST, "summary.json", "second.csv", "kernels.csv"}
    run()
    assert names_in(tmp_path) == {"notes.txt", MANIFEST, "summary.json", "first.csv", "kernels.csv"}


def test_a_save_that_fails_leaves_no_result(client, tmp_path):
    client.run(ratio_job(1)).save(tmp_path)
    deleted = client.run(ratio_job(2))
    client.job(deleted.job_id).delete()

    with pytest.raises(throng.ApiError):
        deleted.save(tmp_path)
    assert names_in(tmp_path) == set()


def test_a_manifest_reaches_nothing_outside_its_folder(client, tmp_path):
    result = client.run(ratio_job(1))
    other = result.save(tmp_path / "other")
    folder = result.save(tmp_path / "out")
    digest = json.loads((other / MANIFEST).read_text())["ratios.csv"]
    names = ["../other/ratios.csv", str(other / "ratios.csv"), "link/ratios.csv"]

    (folder / "link").symlink_to(other)
    listed = json.loads((folder / MANIFEST).read_text()) | dict.fromkeys(names, digest)
    (folder / MANIFEST).write_text(json.dumps(listed))
    result.save(folder)
    assert (other / "ratios.csv").exists()
