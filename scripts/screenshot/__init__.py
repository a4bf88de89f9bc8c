"""Makes the pictures in docs/images/, in a real JupyterLab.

python -m scripts.screenshot [card panel ...]

It needs the development set-up, a built extension and Chromium. The fonts are the machine's own.
Each module here with a `shoot(studio)` makes the pictures of one page of the docs.
"""
