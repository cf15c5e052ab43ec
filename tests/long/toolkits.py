# SPDX-License-Identifier: GPL-2.0-only
"""Fetches real prompt libraries into the cache, and answers each on this machine.

With TAP_ROUNDS, each test runs that many times.
"""

import os
import shutil

from yesvm import TOP, process
from yesvm.entry import run_script
from yesvm.files import short_hash
from yesvm.messages import say
from yesvm.testing import run_host_tests

TOOLS = (
    *("dialog", "ffmpeg", "fzf", "git", "go", "gpg", "npm", "pinentry-curses", "qemu-x86_64"),
    *("runsc", "sudo", "tmux", "whiptail"),
)
NPM_PACKAGES = (
    "@inquirer/prompts@8.8.2",
    "@clack/prompts@1.9.0",
    "commitizen@4.3.2",
    "cz-conventional-changelog@3.3.0",
)
PIP_PACKAGES = ("questionary==2.1.1", "commitizen==4.21.2", "cookiecutter==2.7.1", "copier==9.19.1")
STEPS = (
    ["npm", "install", "--prefix", ".", *NPM_PACKAGES],
    ["python3", "-m", "venv", "installer"],
    ["installer/bin/pip", "install", "--target", "python", *PIP_PACKAGES],
    ["go", "mod", "init", "survey"],
    ["go", "get", "github.com/AlecAivazis/survey/v2@v2.3.7"],
    ["go", "install", "github.com/charmbracelet/gum@v0.14.5"],
    ["go", "build", "-o", "survey", "survey.go"],
)
SURVEY = TOP / "tests/feed/toolkits/survey.go"


def fetch_toolkits(folder):
    say("Fetching prompt libraries")
    shutil.copy(SURVEY, folder)
    for step in STEPS:
        process.run_quietly(step, cwd=folder, env=process.environment_with(GOBIN=folder))


def main(host, settings, arguments):
    host.need(*TOOLS, "/usr/share/python-wheels")
    version = short_hash(repr(STEPS) + SURVEY.read_text())
    os.environ["TOOLKITS"] = str(host.cached(f"toolkits/{version}", fetch_toolkits))
    return run_host_tests(host, settings, ["--toolkits"])


run_script(main)
