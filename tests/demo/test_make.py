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


@pytest.fixture
def install(tmp_path):
    def run(system="Linux", gpu=False, cpu_build_at="nowhere", **variables):
        """`cpu_build_at` is a shell pattern for the arguments with which pip finds that build."""
        program(tmp_path / "uname", f"#!/bin/sh\necho {system}")
        program(tmp_path / "nvidia-smi", f"#!/bin/sh\nexit {int(not gpu)}")
        answer = f'case "$*" in {cpu_build_at}) ;; *+cpu) exit 1;; esac'
        program(tmp_path / "python", f'#!/bin/sh\necho "pip: $*"; {answer}')
        result = subprocess.run(
            ["scripts/install.sh", tmp_path / "python", "test"],
            cwd=ROOT,
            env={"PATH": f"{tmp_path}:{os.environ['PATH']}", **variables},
            capture_output=True,
            text=True,
        )
        calls = [line for line in result.stdout.splitlines() if line.startswith("pip: ")]
        return result, calls

    return run


@pytest.mark.parametrize(
    ("machine", "attempts", "warns"),
    [
        ({"cpu_build_at": "*"}, 1, False),
        ({"cpu_build_at": "*https://download.pytorch.org/whl/cpu*"}, 2, False),
        ({"cpu_build_at": "*mirror*", "TORCH_INDEX": "mirror"}, 1, False),
        ({"TORCH_INDEX": ""}, 2, True),
        ({"gpu": True}, 0, False),
        ({"CUDA": "1"}, 0, False),
        ({"system": "Darwin"}, 0, False),
    ],
)
def test_fine_tuning_is_always_installed_and_cuda_only_if_need_be(
    install, machine, attempts, warns
):
    result, calls = install(**machine)
    assert result.returncode == 0
    assert [call.split()[-1].rpartition("+")[2] for call in calls] == [
        *["cpu"] * attempts,
        ".[test,train]",
    ]
    assert ("several GB" in result.stdout) == warns


def test_an_index_that_was_named_is_not_passed_over(install):
    result, [call] = install(TORCH_INDEX="mirror")
    assert result.returncode != 0
    assert "--index-url mirror " in call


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


@pytest.mark.parametrize(
    ("system", "machine", "release", "refusal"),
    [
        ("Darwin", "arm64", "14.0", ""),
        ("Darwin", "arm64", "26.1", ""),
        ("Darwin", "arm64", "13.7.4", "this is macOS 13.7.4"),
        ("Darwin", "x86_64", "15.1", "an Intel processor"),
        ("Linux", "aarch64", "2.28", ""),
        ("Linux", "x86_64", "2.9", "glibc 2.9"),
        ("Linux", "x86_64", "", "no glibc"),
        ("Linux", "armv7l", "2.36", "Linux on armv7l"),
    ],
)
def test_a_system_without_wheels_is_refused_before_anything_is_made(
    tmp_path, system, machine, release, refusal
):
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    facts = {
        "system": system,
        "machine": machine,
        "mac_ver": [release],
        "libc_ver": [release and "glibc", release],
    }
    stand_in = "".join(f"{name} = lambda: {fact!r}\n" for name, fact in facts.items())
    program(tmp_path / "scripts/platform.py", stand_in)
    program(tmp_path / "venv.py", "print('an environment is made')")
    command = ["make", "--silent", ".venv/bin/pip", f"PYTHON={sys.executable}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refusal in result.stderr
    assert ("an environment is made" in result.stdout) == (not refusal)
