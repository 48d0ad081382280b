"""Try the curation prompt on real sessions, with replies that a model gave to the prompt alone.

    python benchmarks/curation.py prompts HOME FOLDER [SEED]
    python benchmarks/curation.py replies HOME FOLDER REPLIES

The first draws ten sessions from a home and writes their prompts to FOLDER, as `NN.txt`. Have a
model answer each in a file of the same name in REPLIES. The second stores those replies in the
home, so give it a copy, and prints every item for a reader to label. Both folders quote the
sessions, and belong outside the repository.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from everlog import secrets
from everlog.curation import api, backlog, prompt
from everlog.home import Home
from everlog.index.scope import Scope
from everlog.llm import token_budget
from everlog.origin import is_prompt

CLIENTS = {"claude-code": 6, "codex": 4}
FEWEST_PROMPTS = 4
FEWEST_CHARACTERS = 2000  # less is mostly a recording that someone made to test a client


def whole_sessions(home):
    """The sessions that fit into one request, by id."""
    with home.reading() as index:
        divided = (backlog.parts(index, s) for s in backlog.waiting(index, Scope(), home.now()))
        return {parts[0].turns[0].session: parts[0] for parts in divided if len(parts) == 1}


def write_prompts(home, folder, seed="0"):
    sessions, drawn = whole_sessions(home), []
    for client, count in CLIENTS.items():
        eligible = sorted(
            id
            for id, part in sessions.items()
            if part.turns[0].client == client
            and sum(map(is_prompt, part.turns)) >= FEWEST_PROMPTS
            and sum(len(turn.text) for turn in part.turns) >= FEWEST_CHARACTERS
        )
        print(f"{client}: {count} of {len(eligible)}")
        drawn += random.Random(seed).sample(eligible, count)
    folder.mkdir(parents=True, exist_ok=True)
    for number, id in enumerate(drawn, 1):
        known = api.known_facts(home, sessions[id])
        with home.reading() as index:
            text = secrets.mask(prompt.write(index, sessions[id], known))
        (folder / f"{number:02}.txt").write_text(text, "utf-8")
        print(f"{number:02} {id} about {token_budget.estimate(text):,} tokens")
    (folder / "sessions.json").write_text(json.dumps(drawn))


def store_replies(home, folder, replies):
    sessions, offered, passed = whole_sessions(home), Counter(), Counter()
    for number, id in enumerate(json.loads((folder / "sessions.json").read_text()), 1):
        reply = (Path(replies) / f"{number:02}.txt").read_text("utf-8")
        done = api.Curation()
        api.keep(home, sessions[id], api.known_facts(home, sessions[id]), reply, done)
        reasons = {dropped.text[:100]: dropped.reason for dropped in done.dropped}
        for item in prompt.items(reply):
            offered[item.kind] += 1
            passed[item.kind] += 1
            verdict = reasons.get(item.text[:100], "stored")
            print(f"{number:02} {item.kind}: {item.text}\n   “{item.quote}”\n   {verdict}")
        passed.subtract(dropped.kind for dropped in done.dropped)
    for kind, count in offered.items():
        print(f"{kind}: {count} offered, {passed[kind]} passed")
    print(f"In all: {offered.total()} offered, {passed.total()} passed")


if __name__ == "__main__":
    step, path, folder, *rest = sys.argv[1:]
    with Home(path) as opened:
        {"prompts": write_prompts, "replies": store_replies}[step](opened, Path(folder), *rest)
