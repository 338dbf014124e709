"""The pages. This is the only package that imports Streamlit."""

import gc

# A replay makes many small objects that all stay alive. At Python's default of 700, looking for garbage
# among them takes an eighth of a long one.
gc.set_threshold(20_000)
