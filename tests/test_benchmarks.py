import importlib
import pkgutil

import pytest

import benchmarks

# bare_app is a Streamlit script, which draws as it is imported.
NAMES = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name != "bare_app"]


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_imports_and_says_what_it_measures(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__
