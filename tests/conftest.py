"""Which tests run and how, and the fixtures for what lies outside the project."""

import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

ROOT = Path(__file__).parent.parent
MARKER_OF_FIXTURE = {"browser": "browser", "model_url": "model", "shared": "outside", "embeddings": "outside"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Hypothesis mixes the literals of every imported module into its examples, and has no setting against it.
# An unrelated edit, or another choice of tests, would then change the cases.
providers.is_local_module_file = lambda path: False


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def names_tests(config):
    return config.args_source != config.ArgsSource.TESTPATHS or bool(config.option.keyword)


def pytest_xdist_auto_num_workers(config):
    """Tests that are asked for by name start sooner without workers, and can be debugged."""
    return 0 if names_tests(config) else None


def pytest_configure(config):
    if not config.option.markexpr and not names_tests(config):
        config.option.markexpr = "quick"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        needs = [marker for fixture, marker in MARKER_OF_FIXTURE.items() if fixture in item.fixturenames]
        for marker in needs:
            item.add_marker(marker)
        if not needs and not item.get_closest_marker("slow"):
            item.add_marker("quick")
        if "model" in needs:
            # The server caches only its last request, so one worker runs these, one after another.
            item.add_marker(pytest.mark.xdist_group("model"))
    # Checks on outside data are few and long. Begun last, one would keep the other workers waiting.
    items.sort(key=lambda item: "shared" not in item.fixturenames)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", report.longrepr[-1]
    return report


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the outside test data, which is not part of the repository")
    return folder


@pytest.fixture(scope="session")
def model_url():
    if not (url := os.environ.get("CTXVIZ_TEST_MODEL_URL")):
        pytest.skip("needs a real model: set CTXVIZ_TEST_MODEL_URL to a llama.cpp server")
    return url


@pytest.fixture(scope="session")
def embeddings():
    from ctxviz.memory import embedding

    try:
        return embedding.embedder()
    except embedding.NoModel:
        pytest.skip("needs the embedding model, which could not be downloaded from Hugging Face")
