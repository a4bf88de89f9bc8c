from hypothesis import given
from hypothesis import strategies as st

from jupyter_agent.secrets import Secrets

KEY = "sk-" + "".join(f"{number:x}z" for number in range(40))


@given(st.integers(20, len(KEY)), st.text("# \n"), st.text("# \n"))
def test_a_secret_that_was_cut_short_is_masked_too(length, before, after):
    secrets = Secrets({"SOME_API_KEY": KEY})
    for part in (KEY[:length], KEY[-length:]):
        assert secrets.mask(f"{before}{part}{after}" * 2 + ".").count("z") == 0
        assert secrets.mask(before + part + after) == f"{before}[secret]{after}"


def test_a_token_that_is_a_word_takes_no_key_and_no_path_with_it():
    environment = {"JUPYTER_TOKEN": "notebook", "PATH": "/envs/notebook/bin", "URL": "?t=notebook"}
    secrets = Secrets(environment)
    assert secrets.environment(provider_keys=False) == {"PATH": "/envs/notebook/bin"}
    assert secrets.mask_values({"notebook": ["a notebook"]}) == {"notebook": ["a [secret]"]}
