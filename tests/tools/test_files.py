import itertools
import os
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from jupyter_agent.errors import AgentError
from jupyter_agent.tools.files import FileTools
from jupyter_agent.tools.paths import Paths
from jupyter_agent.tools.protocol import Outdated

from .callers import Caller, Denied

BOM = b"\xef\xbb\xbf"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def files(root):
    return FileTools(Paths(root, root / "agent"))


@pytest.fixture
def write(root):
    def write(name, data):
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
        return file

    return write


async def do(tool, *arguments, notebook=None, **named):
    action = await tool(Caller(notebook), *arguments, **named)
    return (await action.perform()).text


@pytest.mark.parametrize(
    "data", ["a\né\n".encode(), "a\ré\r".encode(), BOM + "a\r\né\r\n".encode()]
)
async def test_a_file_reads_the_same_however_it_was_saved(files, write, data):
    write("work/a.txt", data)
    assert await do(files.read_file, "a.txt", notebook="work/n.ipynb") == "a\né\n"
    found = await do(files.search_files, "^[aé]$", notebook="work/n.ipynb")
    assert found == "a.txt:1: a\na.txt:2: é"


async def test_following_the_offsets_reads_a_long_file_once(files, write):
    text = "".join(f"é {n}\n" for n in range(8000))
    write("a.txt", text)
    read, offset = "", 1
    while offset:
        page = await do(files.read_file, "a.txt", offset)
        assert len(page.encode()) <= 16_000
        read += page.partition("[")[0]
        offset = int(next(iter(re.findall(r"offset=(\d+)", page)), 0))
    assert read == text


async def test_a_page_can_be_far_into_a_large_file(files, write):
    write("a.txt", "".join(f"{n}\n" for n in range(1, 500_001)))
    page = await do(files.read_file, "a.txt", 400_000, 2)
    assert page.startswith("400000\n400001\n[Lines 400000-400001 of")
    assert await do(files.search_files, "^400000$") == "a.txt:400000: 400000"
    with pytest.raises(AgentError, match="only 500,000 lines"):
        await do(files.read_file, "a.txt", 500_001)


async def test_a_huge_line_is_cut_and_can_be_passed(files, write):
    write("a.json", "€" * 2_000_000 + "needle\nnext")
    page = await do(files.read_file, "a.json")
    assert page.startswith("€€") and page.endswith("offset=2.]") and len(page.encode()) <= 16_000
    assert await do(files.read_file, "a.json", 2) == "next"
    assert await do(files.search_files, "needle") == f"a.json:1: …{'€' * 80}needle"


async def test_a_folder_is_listed_with_only_the_names_of_what_is_guarded(files, write, root):
    write("data/a", "")
    write("b.txt", "12")
    (root / "link").symlink_to(write(".env", "KEY=1"))
    assert await do(files.read_file, ".") == "b.txt (2 bytes)\ndata/\nlink (link)\n.env\n"
    assert await do(files.read_file, "data/a") == "[empty file]"


async def test_an_image_arrives_as_an_image(files, root):
    Image.new("RGB", (3136, 100)).save(root / "a.PNG")
    result = await (await files.read_file(Caller(), "a.PNG")).perform()
    assert result.text == "[image: 3136x100, shrunk to 1568x50]" and len(result.images) == 1


async def test_text_in_another_encoding_is_flagged_and_not_edited(files, write):
    write("a.csv", "café".encode("latin-1"))
    assert "not UTF-8" in await do(files.read_file, "a.csv")
    with pytest.raises(AgentError, match="not UTF-8"):
        await do(files.edit_file, "a.csv", old="caf", new="x")


@pytest.fixture(params=["read", "edit", "replace", "search"])
def plan(request, files):
    return {
        "read": files.read_file,
        "edit": lambda caller, path: files.edit_file(caller, path, old="secret", new="x"),
        "replace": lambda caller, path: files.edit_file(caller, path, new="x"),
        "search": lambda caller, path: files.search_files(caller, "secret", path),
    }[request.param]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("binary", "binary"),
        ("wide", "UTF-16"),
        ("fifo", "not a regular file"),
        ("N.IPYNB", "read_notebook"),
        ("link.txt", 'notebook="N.IPYNB"'),
        ("new.ipynb", "read_notebook"),
        ("binary/a", "Not a directory"),
    ],
)
async def test_what_is_not_a_text_file_gets_a_clear_error(plan, write, root, name, cause):
    write("binary", b"\0\1")
    write("wide", "secret".encode("utf-16"))
    os.mkfifo(root / "fifo")
    (root / "link.txt").symlink_to(write("N.IPYNB", "{}"))
    with pytest.raises(AgentError, match=cause):
        await do(plan, name)


@pytest.mark.parametrize("name", [".env", "../outside.txt", "agent/state"])
async def test_planning_tells_nothing_about_a_guarded_file(plan, write, name):
    async def asked():
        caller = Caller(allows=False)
        try:
            return (await plan(caller, name)).proposal
        except Denied:
            return caller.asked[0]

    missing = await asked()
    file = write(name, "a secret")
    assert missing.caution and await asked() == missing
    file.write_bytes(b"\0")
    assert await asked() == missing


async def test_a_guarded_file_can_be_used_once_that_is_approved(files, write):
    file = write(".env", "a secret")
    assert await do(files.read_file, ".env") == "a secret"
    assert await do(files.search_files, "secret", ".env") == ".env:1: a secret"
    await do(files.edit_file, ".env", old="a ", new="no ")
    action = await files.edit_file(Caller(), ".env", new="x")
    assert action.proposal.before == "no secret" and action.proposal.caution
    await action.perform()
    assert file.read_text() == "x"


async def test_a_path_that_became_a_link_after_the_plan_is_outdated(plan, write):
    file, outside = write("a.txt", "secret"), write("../b.txt", "secret")
    action = await plan(Caller(), "a.txt")
    file.unlink()
    file.symlink_to(outside)
    with pytest.raises(Outdated):
        await action.perform()
    assert outside.read_text() == "secret"


async def test_a_file_is_created_only_when_the_action_is_performed(files, root):
    action = await files.edit_file(Caller(), "src/a.py", new="x = 1\n")
    proposal = action.proposal
    assert (proposal.effect, proposal.title) == ("edit", "Create src/a.py")
    assert (proposal.before, proposal.code, list(root.iterdir())) == (None, "x = 1\n", [])
    await action.perform()
    assert [file.read_text() for file in (root / "src").iterdir()] == ["x = 1\n"]


@pytest.mark.parametrize(("old", "new"), [("a\nb", "a\nc"), (None, "a\nc\n")])
async def test_an_edit_keeps_the_bom_line_ends_permissions_and_links(files, write, root, old, new):
    file = write("a.sh", BOM + b"a\r\nb\r\n")
    file.chmod(0o750)
    (root / "link").symlink_to(file)
    await do(files.edit_file, "link", old=old, new=new)
    assert file.read_bytes() == BOM + b"a\r\nc\r\n"
    assert file.stat().st_mode & 0o777 == 0o750 and (root / "link").is_symlink()


pieces = st.lists(st.sampled_from(["a", "é", "\n", "\r\n", "\ra"])).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=50)
@given(pieces, pieces, pieces)
async def test_an_edit_leaves_every_other_byte_as_it_was(files, write, above, old, below):
    file = write("a.txt", f"{above}{old}!{below}")
    await do(files.edit_file, "a.txt", old=re.sub("\r\n?", "\n", old) + "!", new="new")
    assert file.read_bytes().decode() == f"{above}new{below}"


async def test_a_person_is_shown_the_change_and_not_the_whole_file(files, write):
    write("a.txt", "".join(f"{n}.\n" for n in range(100_000)))
    action = await files.edit_file(Caller(), "a.txt", old="\n500.", new="\nx")
    assert action.proposal.before == "496.\n497.\n498.\n499.\n500.\n501.\n502.\n503."
    assert action.proposal.code == action.proposal.before.replace("500.", "x")


@pytest.mark.parametrize(
    ("name", "old", "cause"),
    [
        ("a.txt", "z", "is not in"),
        ("a.txt", "a", "3 times"),
        ("a.txt", "aa", "2 times"),
        ("missing.txt", "a", "does not exist"),
        (".", None, "is a folder"),
        ("huge.txt", "a", "over 20 MB"),
    ],
)
async def test_an_edit_that_cannot_be_made_says_why(files, write, name, old, cause):
    file = write("a.txt", "aaa")
    os.truncate(write("huge.txt", "a"), 30_000_000)
    with pytest.raises(AgentError, match=cause):
        await do(files.edit_file, name, old=old, new="b")
    assert file.read_text() == "aaa"


@pytest.mark.parametrize("existed", [True, False])
async def test_a_file_written_since_the_plan_is_not_overwritten(files, write, root, existed):
    if existed:
        write("a.txt", "mine")
    action = await files.edit_file(Caller(), "a.txt", new="agent's")
    write("a.txt", "MINE")
    with pytest.raises(Outdated):
        await action.perform()
    assert [file.read_text() for file in root.iterdir()] == ["MINE"]


async def test_a_search_skips_guarded_places_and_says_so(files, write, root):
    for name in ["a.py", ".env", "agent/db", "../out/b", "../out/.c", "n.ipynb", "node_modules/d"]:
        write(name, "secret")
    links = {"away": "../out", "key": ".env", "up": ".", "loop": "loop", "sly": "loop/../away"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "fifo")
    text = await do(files.search_files, "secret")
    assert re.findall(r"(.*):1:", text) == ["a.py"]
    assert "guarded: .env, agent, away, key" in text and "search): n.ipynb" in text
    approved = await do(files.search_files, "secret", "away")
    assert re.findall(r"(.*):1:", approved) == [str(root.parent / "out" / "b")]


async def test_a_search_is_bounded_and_one_file_cannot_fill_it(files, write):
    for number in range(30):
        write(f"{number:02}.txt", "hit\n" * 1000)
    text = await do(files.search_files, "hit")
    assert "00.txt: more matches" in text and "01.txt:1:" in text
    assert len(text.splitlines()) == 201 and "There are more matches" in text


async def test_a_catastrophic_pattern_stops_with_what_was_found(root, write):
    write("a.txt", "aa\n" + "a" * 200 + "!")
    clock = itertools.chain([0], itertools.repeat(9.8))
    files = FileTools(Paths(root, root / "agent"), clock=lambda: next(clock))
    assert (await do(files.search_files, "^(a|aa)+$")).startswith("a.txt:1: aa\n[Stopped")


@pytest.mark.parametrize("pattern", ["", "(", "a{999999999}", "((a{999}){999}){999}", "(" * 999])
async def test_a_bad_pattern_is_refused(files, pattern):
    with pytest.raises(AgentError, match="pattern"):
        await files.search_files(Caller(), pattern)
