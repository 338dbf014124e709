"""Installed into a new environment, the app serves from an empty folder. These download packages."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from tests.browser.driver import ROOT, free_port, serve

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("install")]


def install(folder, *what, beside=None):
    """A new environment's scripts. It also sees the packages of the one `beside` it."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    scripts = folder / "env/bin"
    if beside:
        (packages_of(scripts) / "beside.pth").write_text(str(packages_of(beside)))
    pip = [sys.executable, "-m", "pip", "--python", scripts / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", *what], check=True)
    return scripts


def packages_of(scripts):
    return next(scripts.parent.glob("lib/*/site-packages"))


@pytest.fixture(scope="module")
def requirements(tmp_path_factory):
    """requirements.txt and nothing else, installed once."""
    return install(tmp_path_factory.mktemp("requirements"), "-r", ROOT / "requirements.txt")


@pytest.fixture
def empty(tmp_path, monkeypatch):
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


def check_asks_for_every_requirement(scripts):
    (installed,) = distributions(name="ctxviz", path=[str(packages_of(scripts))])
    asked = {each for each in map(Requirement, installed.requires) if not each.marker}
    lines = (line.partition("#")[0].strip() for line in (ROOT / "requirements.txt").read_text().splitlines())
    assert asked == set(map(Requirement, filter(None, lines)))


def check_themed_app(visit, url, paths=("compare", "cost", "cache", "lessons", "tokens", "position")):
    visitor = visit(url)
    expect(visitor.headline).to_contain_text("turn 2 was dropped")
    expect(visitor.page.get_by_role("button", name="Pin it")).to_have_css(
        "background-color", "rgb(47, 93, 159)"
    )
    expect(visitor.page.locator(".cv-card").first).to_have_css("border-left-width", "5px")
    for path in paths:
        visitor.page.goto(f"{url}/{path}")
        expect(visitor.headline).to_be_visible()
        visitor.settle()
        assert visitor.faults() == []


def test_from_a_built_wheel(requirements, tmp_path, empty, visit):
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    scripts = install(tmp_path, *tmp_path.glob("*.whl"), beside=requirements)
    check_asks_for_every_requirement(scripts)
    with serve([scripts / "ctxviz"], cwd=empty) as url:
        check_themed_app(visit, url)


def test_from_a_git_url(requirements, tmp_path, empty, visit):
    scripts = install(tmp_path, f"git+{ROOT.as_uri()}", beside=requirements)
    check_asks_for_every_requirement(scripts)
    with serve([scripts / "ctxviz", "serve"], cwd=empty) as url:
        check_themed_app(visit, url, paths=["lessons"])  # pip builds the same wheel as above


def test_the_images_own_files_and_commands_from_requirements_alone(requirements, empty, visit):
    scripts, app = requirements, empty
    steps = [line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines() if " " in line]
    for source, target in (rest.split() for step, rest in steps if step == "COPY"):
        (app / target).mkdir(exist_ok=True)
        if (ROOT / source).is_dir():
            shutil.copytree(ROOT / source, app / target, dirs_exist_ok=True)
        else:
            shutil.copy(ROOT / source, app / target)
    port = free_port()
    env = dict(pair.split("=") for step, rest in steps if step == "ENV" for pair in rest.split())
    env |= {"STREAMLIT_SERVER_PORT": str(port), "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    health = json.loads(dict(steps)["HEALTHCHECK"].split("CMD ")[1])

    def is_healthy():
        return subprocess.run(health, env=env, capture_output=True).returncode == 0

    assert dict(steps)["USER"] != "root"
    assert not is_healthy()
    with serve(json.loads(dict(steps)["CMD"]), cwd=app, env=env, port=port) as url:
        assert is_healthy()
        check_themed_app(visit, url)
