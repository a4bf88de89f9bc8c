import pytest

from jupyter_agent.errors import AgentError
from jupyter_agent.tools.paths import Paths, Place


@pytest.fixture
def root(tmp_path, monkeypatch):
    """The user's home, which lies under a hidden folder and holds every guarded one."""
    root = tmp_path / ".users" / "ada"
    (root / "work").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(root))
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(root / name.lower()))
    (root / "out").symlink_to(tmp_path)
    (root / "keys").symlink_to(".ssh/id")
    (root / ".short").symlink_to("work")
    (root / "fine").symlink_to("work")
    (root / "loop").symlink_to("loop")
    return root


@pytest.fixture
def paths(root):
    return Paths(root, root / "jupyter_data_dir" / "agent")


@pytest.mark.parametrize(
    ("path", "notebook", "shown"),
    [
        ("a.csv", None, "a.csv"),
        ("a.csv", "work/n.ipynb", "work/a.csv"),
        ("../a.csv", "work/n.ipynb", "a.csv"),
        ("~/a.csv", "work/n.ipynb", "a.csv"),
        (".", None, "."),
        ("fine/a.csv", None, "work/a.csv"),
        ("../ada/a.csv", None, "a.csv"),
        ("ipythondir-notes/a", None, "ipythondir-notes/a"),
    ],
)
def test_an_ordinary_place_is_free(paths, root, path, notebook, shown):
    assert paths.locate(path, notebook) == Place(root / shown, shown, "")


@pytest.mark.parametrize(
    ("path", "why"),
    [
        (".env", "hidden"),
        ("work/.git/config", "hidden"),
        ("~/.ssh/id", "hidden"),
        ("keys", ".ssh/id is hidden"),
        (".short/a.csv", "through .short/a.csv, which is hidden"),
        ("..", "outside"),
        ("../ada2/a", "outside"),
        ("out/a", "outside"),
        ("out/../a", "outside"),
        ("missing/../out/a", "outside"),
        ("jupyter_data_dir/agent/db", "the agent's home"),
        ("jupyter_data_dir/kernels/k/kernel.json", "Jupyter's own"),
        ("jupyter_config_dir", "Jupyter's own"),
        ("Jupyter_Runtime_Dir/jpserver-1.json", "Jupyter's own"),
        ("ipythondir/profile_default/startup/a.py", "IPython's own"),
    ],
)
def test_a_guarded_place_says_why(paths, path, why):
    assert why in paths.locate(path, None).caution


def test_the_root_in_another_letter_case_is_free_only_if_it_is_the_same_folder(paths, root):
    other = root.parent / "ADA"
    other.mkdir(exist_ok=True)
    assert bool(paths.locate("../ADA/a", None).caution) != other.samefile(root)


def test_a_loop_of_links_cannot_hide_a_link_out_of_the_root(paths):
    try:
        refusal = paths.locate("loop/../out/a", None).caution
    except AgentError as fault:
        refusal = str(fault)
    assert "loop of links" in refusal or "outside" in refusal


def test_a_root_and_a_home_that_are_links_are_known_by_both_names(root, tmp_path):
    (tmp_path / "root").symlink_to(root)
    paths = Paths(tmp_path / "root", root / "fine")
    assert paths.locate(str(tmp_path / "root" / "a"), None) == Place(root / "a", "a", "")
    assert "agent's home" in paths.locate("work/db", None).caution


@pytest.mark.parametrize("path", ["", "a\0b", "~a\0", "\ud800", "a/" * 3000], ids=range(5))
def test_what_cannot_be_a_path_is_refused(paths, path):
    with pytest.raises(AgentError, match="path"):
        paths.locate(path, None)
