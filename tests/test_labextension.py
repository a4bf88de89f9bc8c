import subprocess
from pathlib import Path

from .server import clean_environment


def test_the_extensions_own_tests_pass(tmp_path):
    """Node is the one from the `dev` extra, which is beside this Python."""
    folder = Path(__file__).parents[1] / "labextension"
    environment = {**clean_environment(tmp_path), "npm_config_update_notifier": "false"}
    run = subprocess.run(
        ["npm", "test"], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "nothing that either side wrote is lost or doubled" in run.stdout
