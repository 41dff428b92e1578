"""The example notebook in a real kernel, which has no widgets."""

import nbformat
import pytest
from nbclient import NotebookClient

from support.daemon import BINARY, ROOT

# A job that has ended is the one wait that is short on any machine.
SHORT_WAIT = "economy.job.wait();"
LONG_WAIT = """
import contextlib
from support.samples import endless_job
job = client.submit(endless_job("<b>slow"))
with contextlib.suppress(TimeoutError):
    job.wait(timeout=1.6)
job.cancel();
"""


class Recording(NotebookClient):
    """Keeps what was displayed, since an update replaces it in the notebook."""

    def process_message(self, message, cell, index):
        if message["msg_type"] == "display_data":
            cell.metadata.setdefault("displayed", []).append(message["content"]["data"])
        return super().process_message(message, cell, index)


@pytest.fixture(scope="module")
def cells():
    notebook = nbformat.read(ROOT / "clients/python/examples/tour.ipynb", 4)
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in (SHORT_WAIT, LONG_WAIT)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("THRONG_BINARY", BINARY)
        patch.setenv("PYTHONPATH", f"{ROOT}/clients/python:{ROOT}/tests")
        patch.delenv("MPLBACKEND", raising=False)
        Recording(notebook, timeout=600).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def shown(cell, form):
    return [output.data[form] for output in cell.outputs if output.get("data", {}).get(form)]


def test_the_tour_runs_every_kind_and_warns_of_nothing(cells):
    (jobs,) = shown(cells[-3], "text/html")

    for schema in (ROOT / "schema/kinds").glob("*.json"):
        assert f"<td>{schema.stem}</td>" in jobs
    assert [output for cell in cells for output in cell.outputs if output.output_type == "stream"] == []


def test_a_result_shows_its_figures_and_a_plot_shows_once(cells):
    assert "Interest rate" in shown(cells[1], "text/html")[0]
    assert [len(shown(cell, "image/png")) for cell in cells if ".plot(" in cell.source] == [1, 1, 1]


def test_progress_shows_during_a_long_job_and_leaves_nothing(cells):
    short, long = cells[-2:]

    assert short.outputs == []
    assert "</progress> &lt;b&gt;slow" in long.metadata["displayed"][0]["text/html"]
    assert shown(long, "text/html") == shown(long, "text/plain") == []
