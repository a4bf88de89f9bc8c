import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from jupyter_agent import tour
from jupyter_agent.errors import AgentError
from jupyter_agent.tour import copy_example

from ..loopback_model import Call

RECORDING = json.loads((Path(tour.__file__).parent / "recordings" / "diamonds.json").read_bytes())
WORDS = [step["text"] for step in RECORDING["steps"] if "text" in step]


def test_the_example_asks_a_real_model_and_the_tour_says_that_it_does_not(tmp_path):
    example, recorded = (
        nbformat.read(copy_example(tmp_path, recorded=recorded), 4) for recorded in (False, True)
    )
    nbformat.validate(recorded)
    assert example.cells[-1].source == f"%%agent\n{RECORDING['prompt']}"
    assert recorded.cells[-1].source == f"%%agent --runtime replay\n{RECORDING['prompt']}"
    assert "scripted, and no model is called" in recorded.cells[0].source
    assert "ANTHROPIC_API_KEY" in recorded.cells[0].source
    assert "MIT" in (tmp_path / tour.FOLDER / "diamonds.md").read_text()


def test_a_changed_copy_is_kept_and_a_missing_file_is_restored(tmp_path):
    notebook = copy_example(tmp_path, recorded=True)
    notebook.write_text("my work")
    (notebook.parent / "diamonds.csv").unlink()
    assert copy_example(tmp_path, recorded=True).read_text() == "my work"
    assert (notebook.parent / "diamonds.csv").exists()


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / tour.FOLDER).touch()
    with pytest.raises(AgentError, match=f"Cannot copy the example to .*{tour.FOLDER}"):
        copy_example(tmp_path, recorded=False)


def test_every_number_and_claim_in_the_recording_is_true_of_the_data(tmp_path):
    data = pd.read_csv(copy_example(tmp_path, recorded=True).parent / "diamonds.csv")
    y = np.log(data.price)

    def fit(*grades):
        """By the normal equations with a reference grade, unlike the recording's own code."""
        dummies = [pd.get_dummies(data[grade], drop_first=True) for grade in grades]
        x = pd.concat([np.log(data.carat), *dummies], axis=1).assign(one=1).astype(float)
        weights = pd.Series(np.linalg.solve(x.T @ x, x.T @ y), x.columns)
        return weights, np.corrcoef(x @ weights, y)[0, 1] ** 2

    weights, full = fit("clarity", "color", "cut")
    alone = fit()[1]
    correlations = data.corr(numeric_only=True).price.drop("price")
    assert re.findall(r"\b\d[\d,.]*\d%?|\b\d\b", " ".join(WORDS)) == [
        f"{len(data):,}",
        f"{correlations.carat:.2f}",
        f"{alone:.0%}",
        f"{2**weights.carat:.1f}",
        f"{np.exp(weights.IF):.1f}",  # I1 is the reference grade.
        f"{full:.0%}",
    ]
    assert correlations.idxmax() == "carat"
    assert fit("clarity")[1] > fit("color")[1] > fit("cut")[1]
    assert full - fit("clarity", "color")[1] < 0.002


def test_the_tour_plays_for_real_and_its_notebook_runs_top_to_bottom(server, model):
    path = copy_example(server.root, recorded=True)
    name = path.relative_to(server.root).as_posix()
    # The user has run the first cell.
    model.script(Call("run_cells", cells=["load"]), "Loaded.")
    server.session(name, mode="auto").run()

    session = server.session(name, runtime="replay", mode="auto")
    finished = session.run(RECORDING["prompt"])
    assert (finished["status"], finished["answer"]) == ("done", WORDS[-1])
    assert len(model.requests) == 2
    steps = session.seen("tool.finished")
    assert [step["status"] for step in steps] == ["ok", "error", "ok", "ok", "ok"]
    assert steps[-1]["images"] == 1

    def outputs():
        return [o for cell in server.read_notebook(name).cells[4:] for o in cell.outputs]

    kinds = ["execute_result", "execute_result", "display_data", "stream"]
    assert [output.output_type for output in outputs()] == kinds
    command = [sys.executable, "-m", "nbconvert", "--execute", "--inplace", path]
    subprocess.run(command, env=server.env, check=True)
    assert [output.output_type for output in outputs()] == kinds
    assert outputs()[-1].text.startswith("Twice the weight: 3.7")
