"""Each command, option and setting that the manual shows exists."""

import re

import pytest
import typer

from netcensus.cli import app
from netcensus.config import SETTINGS
from tests.support.manual import GUIDE, commands, each_page, tokens

PROGRAM = typer.main.get_command(app)


def options(command):
    return {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}


def unknown(words):
    name = words[0]
    if name.startswith("-"):
        return set(words) - options(PROGRAM)
    if name not in PROGRAM.commands:
        return {name}
    return {word for word in words if re.match(r"--?[a-z]", word)} - options(PROGRAM.commands[name])


def test_a_wrong_command_or_option_is_noticed():
    assert ["crawl", "--census", "2027", "--workers", "2"] in commands(GUIDE, inline=False)
    assert unknown(["crawl", "--census", "2027", "--pdf"]) == {"--pdf"}
    assert unknown(["crawls"]) == {"crawls"}


@pytest.mark.parametrize(**each_page)
def test_commands_have_the_options_shown(page):
    spans = [token.content.split() for token in tokens(page) if token.type == "code_inline"]
    bare = [words for words in spans if words[1:] and words[0] in PROGRAM.commands]  # Such as `crawl --since`.
    assert [(words, wrong) for words in commands(page, inline=True) + bare if (wrong := unknown(words))] == []

    any_option = set().union(*map(options, [PROGRAM, *PROGRAM.commands.values()])) | {"--some-option"}
    assert {words[0] for words in spans if words and re.match("--[a-z]", words[0])} - any_option == set()


@pytest.mark.parametrize(**each_page)
def test_settings_exist(page):
    from scrapy.settings import default_settings

    from netcensus import settings

    shown = set(re.findall(r"(?:\b(?=CENSUS_)|-s '?)([A-Z][A-Z_]*[A-Z])\b", page.read_text("utf-8")))
    known = {setting.name for setting in SETTINGS} | {*dir(settings), *dir(default_settings)}
    assert shown - known - {"NAME"} == set()
