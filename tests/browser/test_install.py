"""Installed into a new environment, the app serves from an empty folder. These download packages."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, free_port, serve

pytestmark = pytest.mark.slow


def install(folder, *what):
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    subprocess.run([folder / "env/bin/pip", "install", "--quiet", "--no-compile", *what], check=True)
    (folder / "empty").mkdir()
    return folder / "env/bin"


def check_themed_app(visit, url):
    visitor = visit(url)
    expect(visitor.headline).to_contain_text("turn 2 was dropped")
    expect(visitor.page.get_by_role("button", name="Pin it")).to_have_css(
        "background-color", "rgb(47, 93, 159)"
    )
    expect(visitor.page.locator(".cv-card").first).to_have_css("border-left-width", "5px")
    for path in ("compare", "cost", "cache", "lessons", "tokens", "position"):
        visit(f"{url}/{path}")


def test_from_a_built_wheel(tmp_path, visit):
    subprocess.run(
        [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    scripts = install(tmp_path, *tmp_path.glob("*.whl"))
    with serve([scripts / "ctxviz"], cwd=tmp_path / "empty") as url:
        check_themed_app(visit, url)


def test_from_a_git_url(tmp_path, visit):
    scripts = install(tmp_path, f"git+{ROOT.as_uri()}")
    with serve([scripts / "ctxviz", "serve"], cwd=tmp_path / "empty") as url:
        check_themed_app(visit, url)


def test_the_images_own_files_and_commands_from_requirements_alone(tmp_path, visit):
    scripts = install(tmp_path, "-r", ROOT / "requirements.txt")
    steps = [line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines() if " " in line]
    app = tmp_path / "empty"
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
