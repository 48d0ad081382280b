"""Writes, forgets, restores and exchanges among three homes, in a random order."""

import random
import shutil
import subprocess

import pytest
from sources.writers import at, claude, grow, lines, write
from trust.homes import said, traces

from everlog import Memory

STEPS = 24


class World:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.shared = folder, random.Random(seed), folder / "shared"
        self.homes = [Memory(folder / name, timezone="UTC") for name in "abc"]
        self.step = 0
        self.written, self.forgotten = set(), set()
        self.backups = []

    def words(self, home):
        return {word for word in self.written if any(word in r.text for r in home.records())}

    def word(self):
        self.written.add(word := f"word{self.step:03}q{self.chance.randrange(10**6):06}")
        return word

    def add(self, home, _):
        home.add(f"I said {self.word()}.", ts=at(self.chance.choice([0, 90_000]) + self.step))

    def note(self, home, _):
        home.note(f"Note {self.word()}.")

    def talk(self, home, _):
        path = self.folder / f"{home.home.name}.jsonl"
        line = lines(claude(self.step, "user", f"Typed {self.word()}."))
        (grow if path.exists() else write)(path, line)
        home.ingest(path)

    def forget(self, home, _):
        if known := sorted(self.words(home) - self.forgotten):
            self.forgotten.add(word := self.chance.choice(known))
            if self.chance.random() < 0.5:
                home.forget(text=word)
            else:
                home.forget([r.id for r in home.records() if word in r.text])

    def backup(self, home, _):
        self.backups.append(home.backup(self.folder / f"backup{self.step}").file)

    def restore(self, home, other):
        """The machine is given up, and its successor starts from any old backup."""
        if self.backups:
            self.exchange(home, other)
            home.close()
            file, folder = self.chance.choice(self.backups), self.folder / f"new{self.step}"
            self.homes[self.homes.index(home)] = Memory.from_backup(file, folder, "UTC")

    def exchange(self, home, other):
        home.sync(other.home)
        assert said(home) == said(other)

    def share(self, home, _):
        home.sync(self.shared)

    def rsync(self, home, other):
        """There and back, with stale copies of each machine's own files."""
        for source, target in ((home, other), (other, home)) if shutil.which("rsync") else ():
            folders = (f"{memory.home / 'archive'}/" for memory in (source, target))
            subprocess.run(["rsync", "-a", *folders], check=True)
        home.sync()
        other.sync()


@pytest.mark.parametrize("careless", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_nothing_forgotten_returns_and_all_converge(tmp_path, seed, careless):
    world = World(tmp_path, seed + 1000 * careless)
    moves = ["add", "note", "talk", "talk", "forget", "forget", "backup", "restore"]
    moves += ["exchange", "exchange", "share", "share", *(["rsync"] * 2 if careless else [])]
    seen = {}
    for world.step in range(1, STEPS):
        getattr(world, world.chance.choice(moves))(*world.chance.sample(world.homes, 2))
        # A careless copy may take a third machine's file back, until that machine sends it again.
        for home in () if careless else world.homes:
            (had, dropped), has = seen.get(home.home, (set(), set())), world.words(home)
            assert had - has <= world.forgotten
            assert not has & dropped
            seen[home.home] = has, dropped | (had - has)

    for home in (*world.homes, *world.homes[:2]):
        home.sync(world.shared)
    for home in world.homes:
        assert world.words(home) == world.written - world.forgotten
        assert list(home.records()) == list(world.homes[0].records())
        assert home.verify().problems == []
        assert not traces(home.home, *world.forgotten)
    assert not traces(world.shared, *world.forgotten)
    for home in world.homes:
        home.close()
