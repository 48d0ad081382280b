"""Sessions that are easy to show wrongly."""

import json
from datetime import UTC, datetime

from scripted_sessions import Claude

ORCHARD = "/srv/orchard"
LONG_NAME = "a-project-whose-name-is-far-too-long-for-the-screen-of-a-telephone"
TYPED = """Rename __init__.py in src/**/*.py, so that 2*3*4 holds for the pear module.

3. third
7. seventh
1. first

    if ripe:
        pick(__name__)"""
FIRST_STATE = "\nimport os\n\n\ndef pick():\n\n\treturn '<pear>'  \n\n# end\n"
FORMULAS = r"""The mean is \( \frac{1}{3} \), for $5 or $6:
\[
E[|x-y|]
=
\int_0^1 x_a \, dx
\]
and \( \unheardof{a_1 * b_2 * c} \)."""
TAGGED = """Here it is.
<antThinking>A page will do.</antThinking>
<antArtifact identifier="page" type="text/html" title="Harvest page">
<h1>Quinces</h1>

    <script>hurt()</script>
</antArtifact>"""


def write(folder):
    for story in (typed, refused_at_a_page_break, long_output, overnight, long_name):
        story().save(folder)
    (folder / "conversations.json").write_text(json.dumps([artifacts()]))
    said = [("user", "When do medlars ripen?"), ("assistant", "Medlars ripen after a frost.")]
    lines = (json.dumps({"role": role, "text": text, "session": "loose"}) for role, text in said)
    (folder / "loose.jsonl").write_text("\n".join(lines) + "\n")


def typed():
    session = Claude("typed", cwd=ORCHARD)
    session.user(TYPED)
    session.write("pick.py", FIRST_STATE)
    session.edit("pick.py", "import os", "import sys")
    session.say(FORMULAS)
    session.call("Paint", {"with": "\x1b[1;32mgreen\x1b[0m \x1b[?25l\x1b]0;title\x07leaves"})
    return session


def refused_at_a_page_break():
    session = Claude("refused", datetime(2025, 5, 10, tzinfo=UTC), "/srv/limits")
    session.user("Raise the limit.")
    for n in range(74):
        session.run(f"echo {n}", str(n))
    edit = {"file_path": "/srv/limits/a.py", "old_string": "limit = 3", "new_string": "limit = 9"}
    session.call("Edit", edit, "String to replace not found in file.", error=True)
    return session


def long_output():
    session = Claude("output", datetime(2025, 5, 11, tzinfo=UTC), "/srv/logs")
    session.user("Copy the logs.")
    for count in (600, 20_000):  # the second is longer than a page shows
        session.run(
            "cp -rv a b", "copied a file\n" * count + f"cp: {count}: Permission denied\nend"
        )
    for n in range(30):
        session.say(f"A {'plum' if n % 2 else 'plumtree'} numbered {n}.")
    return session


def overnight():
    session = Claude("overnight", datetime(2025, 4, 1, 23, 50, tzinfo=UTC), "/srv/night")
    for n in range(1, 100):  # ten seconds each
        (session.user if n % 2 else session.say)(f"Watch number {n}.")
    return session


def long_name():
    session = Claude("long-name", datetime(2025, 5, 12, tzinfo=UTC), f"/srv/{LONG_NAME}")
    session.user("Count the damsons.")
    session.say("I propose to graft the old trees onto new stock. Shall I do that?")
    session.user("Yes, go ahead.")
    session.run("make cider", "pressed")
    return session


def artifacts():
    made = {"id": "jam", "type": "text/markdown", "title": "Jam", "command": "create"}
    made |= {"content": "# Quince jam\n\n- sugar", "version_uuid": "1"}
    blocks = [{"type": "text", "text": TAGGED}]
    blocks += [{"type": "tool_use", "name": "artifacts", "input": made}]
    message = {"sender": "assistant", "content": blocks, "created_at": "2025-03-01T10:00:00Z"}
    return {"uuid": "artifacts", "chat_messages": [message]}
