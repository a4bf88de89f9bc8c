import importlib
import pkgutil
import sys
from pathlib import Path

from .studio import open_studio


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    known = [name for name in found if name not in ("__main__", "studio")]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"There are no pictures named {unknown.pop()}. There are: {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        with open_studio() as studio:
            importlib.import_module(f"{__package__}.{name}").shoot(studio)


main()
