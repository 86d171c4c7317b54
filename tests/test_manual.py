"""The manual's links lead somewhere, and its commands have the options that it gives them."""

import re
import shlex
from pathlib import Path

import click
import pytest

from litscreen.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/**/README.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def leads_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def unknown_words(line):
    command, context = main, click.Context(main)
    words = shlex.split(line.replace("[", "").replace("]", ""), comments=True)
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        if (command := command.get_command(context, name := words.pop(0))) is None:
            return [name]
    known = {name for p in command.get_params(context) for name in p.opts + p.secondary_opts}
    return [word for word in words if word.startswith("-") and word not in known]


@each_page
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@each_page
def test_commands(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    lines = re.findall(r"`litscreen ([^`]+)`", text) + re.findall(r"(?m)^litscreen (.*)", blocks)
    assert {line: words for line in lines if (words := unknown_words(line))} == {}
