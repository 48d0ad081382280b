"""What a test can ask of any client. Each file in `drivers/` answers for one.

A client is configured for the scripted model and run headless with a dummy key. Where a client asks
before it calls a tool, its driver allows the shell and edits only, and leaves Everlog's tools to
`setup`: a headless client refuses a call that it would have to ask for.
"""

import importlib
import pkgutil

import drivers
import pytest
from rig import quoted, text_of
from scripted_model import SUMMARY


class Driver:
    name = ""  # as Everlog knows the client
    transcript = ""  # a glob below HOME for a session's files, in which {session} is its id
    passes_instructions = True  # whether an MCP server's instructions reach the model
    hears_of_failures = False  # whether a hook can add context to a command that failed
    pins_start_context = False  # it stands before all messages, and so before a summary
    ask_after_compaction = None  # a method like `ask`, where a compaction can be brought about

    def __init__(self, rig):
        self.rig = rig
        self.session = None
        self.configure()

    def configure(self):
        """Point the client at `rig.model.url`, through `rig.env` and `rig.save`."""
        raise NotImplementedError

    def turn(self, prompt, session, flags):
        """Run one prompt, in `session` or else a new one, and give the session's id."""
        raise NotImplementedError

    def call(self, tool, **arguments):
        """The reply with which the model calls one of Everlog's tools."""
        raise NotImplementedError

    def shell(self, command):
        """The reply with which the model runs a shell command."""
        raise NotImplementedError

    def headless(self, command, prompt):
        """A command that opens the client in a terminal, changed to answer `prompt` and end."""
        raise NotImplementedError

    def run(self, command, prompt):
        """Hold one turn in the client that `command` opens."""
        self.rig.run(*self.headless(list(command), prompt))

    def transcripts(self):
        """The files of the last session."""
        return sorted(self.rig.user.glob(self.transcript.format(session=self.session)))

    def delete(self):
        """Delete the last session, as the client's clean-up would."""
        paths = self.transcripts()
        assert paths
        for path in paths:
            path.unlink()

    def ask(self, prompt, *replies, resume=False, flags=()):
        """Hold one turn, and give the text of each request that the model got in it."""
        self._script(replies)
        self.session = self.turn(prompt, self.session if resume else None, flags)
        return self._requests(prompt)

    def ask_through(self, command, prompt, *replies):
        """Like `ask`, in the client that `command` opens, such as one from `everlog resume`."""
        self._script(replies)
        self.run(command, prompt)
        return self._requests(prompt)

    def since_compaction(self, request):
        """The part of a request that a compaction has not replaced."""
        assert SUMMARY in request
        return request if self.pins_start_context else request.partition(SUMMARY)[2]

    def _script(self, replies):
        self.rig.model.replies, self.rig.model.requests = list(replies), []

    def _requests(self, prompt):
        assert not self.rig.model.replies
        texts = [text_of(request) for request in self.rig.model.requests]
        for text in texts:  # which pytest shows if the test fails
            print(f"{self.name} was asked {prompt!r}, and Everlog gave:", *quoted(text), sep="\n--")
        return texts


def all_drivers():
    for module in pkgutil.iter_modules(drivers.__path__):
        importlib.import_module(f"drivers.{module.name}")
    return sorted(Driver.__subclasses__(), key=lambda driver: driver.name)


def each_client(test):
    """Run a test once for each client, whose driver class it takes as `driver`."""
    return pytest.mark.parametrize("driver", all_drivers(), ids=lambda driver: driver.name)(test)
