import subprocess
import sys

import pytest

from litscreen.cli import COMMANDS
from litscreen.config import Config
from screeners.errors import OUT_OF_MEMORY, ScreeningError

HEAVY = "numpy scipy sklearn lightgbm onnxruntime tokenizers torch transformers sqlalchemy flask"


def imported_by(*arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-2000:]
    return run.stdout, {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}


def test_help_lists_every_command_and_imports_no_model_library():
    output, modules = imported_by("-m", "litscreen", "--help")
    assert all(f"  {name} " in output for names in COMMANDS.values() for name in names)
    assert "click" in modules
    assert not modules & set(HEAVY.split())


def test_the_public_names_are_imported_on_first_use():
    _, modules = imported_by("-c", "import litscreen")
    assert not modules & set(HEAVY.split())
    _, modules = imported_by("-c", "from litscreen import deduplicate, read_files, write_records")
    assert not modules & {"sqlalchemy", "flask"}


def test_the_science_does_not_import_the_product_or_torch():
    _, modules = imported_by("-c", "import screeners; screeners.load_screener()")
    assert not modules & {"litscreen", "flask", "sqlalchemy", "rq", "torch"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LITSCREEN_URL", "localhost:9090"),
        ("LITSCREEN_LABEL_STUDIO_URL", "http://me:password@localhost"),
        ("LITSCREEN_LABEL_STUDIO_TOKEN", "without-an-address"),
        ("LITSCREEN_RECONCILE_SECONDS", "soon"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ScreeningError, match=name) as refusal:
        Config.from_environment()
    assert value not in str(refusal.value)


SHORT_OF_MEMORY = """
import resource, litscreen.cli, litscreen.records.reading, litscreen.records.writing
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, 2 * [used + 60_000_000])
litscreen.cli.main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="limits memory as Linux does")
def test_running_out_of_memory_gets_a_plain_message(tmp_path):
    (search := tmp_path / "large.csv").write_text("title,abstract\n" + 40_000 * f"A,{1500 * 'b'}\n")
    command = [sys.executable, "-c", SHORT_OF_MEMORY, "convert", search, "-o", tmp_path / "out.ris"]

    run = subprocess.run(command, capture_output=True, text=True)

    assert (run.returncode, run.stderr) == (1, f"Error: {OUT_OF_MEMORY}\n")
