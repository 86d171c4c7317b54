"""`make demo` and `make install`, with stand-ins that only report how they were called."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.compose import ROOT

AWKWARD = 'Is Crohn\'s "flare" worth $100, $(shell touch made), `touch shell` or 50%?\n# No; \\ $$'


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def make_demo(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    echo = f"#!{sys.executable}\nimport json, sys; print(json.dumps(sys.argv[1:]))"
    program(tmp_path / ".venv/bin/litscreen", echo)

    def make(*variables):
        command = ["make", "--silent", "--assume-old=install", "demo", *variables]
        environment = {"PATH": os.environ["PATH"], "HOME": "/home/someone"}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    return make


def test_a_users_words_reach_the_command_unchanged(make_demo, tmp_path):
    arguments = make_demo(f"FILE=-{AWKWARD}", f"QUESTION={AWKWARD}", f"CRITERIA=-{AWKWARD}")
    expected = [f"--question={AWKWARD}", f"--criteria=-{AWKWARD}", "--", f"-{AWKWARD}"]
    assert arguments == ["demo", *expected]
    assert {path.name for path in tmp_path.iterdir()} == {"Makefile", ".venv"}


def test_no_variables_mean_the_sample_and_a_tilde_means_home(make_demo):
    assert make_demo() == ["demo", "--"]
    assert make_demo("FILE=~/my search.ris")[-1] == "/home/someone/my search.ris"


@pytest.mark.parametrize(
    ("system", "gpu", "cpu_build", "trains"),
    [
        ("Linux", False, False, False),
        ("Linux", False, True, True),
        ("Linux", True, False, True),
        ("Darwin", False, False, True),
    ],
)
def test_cuda_is_installed_only_for_a_gpu(tmp_path, system, gpu, cpu_build, trains):
    program(tmp_path / "uname", f"#!/bin/sh\necho {system}")
    program(tmp_path / "nvidia-smi", f"#!/bin/sh\nexit {int(not gpu)}")
    pip = f'#!/bin/sh\ncase "$*" in *+cpu) exit {int(not cpu_build)};; esac; echo "$*"'
    program(tmp_path / "python", pip)
    output = subprocess.check_output(
        ["scripts/install.sh", tmp_path / "python", "test"],
        cwd=ROOT,
        env={"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        text=True,
    )
    assert output.endswith(".[test,train]\n" if trains else ".[test]\n")
    assert ("make install TORCH_INDEX=" in output) != trains


@pytest.mark.parametrize("suitable", ["python3", "python3.12", None])
def test_a_python_that_label_studio_runs_on_is_looked_for(tmp_path, suitable):
    shutil.copy(ROOT / "Makefile", tmp_path)
    for name in ("python3", "python3.11", "python3.12", "python3.13"):
        answer = f'[ "$1" = -m ] && echo made with {name}; exit {int(name != suitable)}'
        program(tmp_path / "bin" / name, f"#!/bin/sh\n{answer}")
    environment = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    command = ["make", "--silent", ".venv/bin/pip"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (f"made with {suitable}" if suitable else "needs Python 3.11, 3.12") in result.stdout
