"""Ask the language model that `config.toml` names, whether it is an endpoint or a command."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from everlog import secrets, stores
from everlog.config import LanguageModelSettings
from everlog.llm import transport
from everlog.llm.endpoint import Endpoint
from everlog.llm.token_budget import TokenBudget, estimate
from everlog.paths import MODEL_WORKDIR, is_model_workdir
from everlog.records import encodable

_BACKOFF = 300  # seconds after a failure, so that a dead endpoint costs one timeout and not fifty
_THINKING = 4000  # tokens


class _Capped(Exception):
    """The request would pass the daily token cap. A smaller one may still fit."""


class LanguageModel:
    def __init__(
        self, settings: LanguageModelSettings, home: Path, notice: Callable[[str], None]
    ) -> None:
        self._settings, self._home, self._notice = settings, home, notice
        self._budget = TokenBudget(home / stores.TOKENS.path, settings.daily_tokens)
        self._endpoint = Endpoint(settings)
        self._room = 0  # tokens for thinking, once the model has shown that it needs them
        self._failure, self._retry_at = "", 0.0
        # For a log: the last failure without the model's own words, which may repeat the prompt.
        self.fault: str | None = None

    @property
    def enabled(self) -> bool:
        """The model's own command may start Everlog, as an MCP server say, and must not loop."""
        return (
            bool(self._settings.url or self._settings.command)
            and os.environ.get("EVERLOG_LLM") != "off"
            # Codex hands its MCP servers the folder but not the environment.
            and not is_model_workdir(os.path.realpath("."))
        )

    @property
    def name(self) -> str:
        """What the records that it words are labelled with."""
        return self._settings.model or "language model"

    def ask(self, prompt: str, *, max_tokens: int = 400, share: float = 1) -> str | None:
        """The reply. None if there is no model or, with a notice, if it cannot answer.

        The request may take the day's tokens up to this `share` of the cap.
        """
        if not self.enabled:
            return None
        if time.monotonic() >= self._retry_at:
            try:
                return self._answer(secrets.mask(encodable(prompt)), max_tokens, share)
            except _Capped as error:
                self._failure = str(error)
            except (transport.Failed, OSError) as error:
                failed = (
                    error if isinstance(error, transport.Failed) else transport.Failed(str(error))
                )
                self._failure, self.fault = str(failed), failed.reason
                self._retry_at = time.monotonic() + max(failed.wait, _BACKOFF)
        self._notice(f"The language model was not used: {secrets.mask(self._failure)}.")
        return None

    def _answer(self, prompt: str, max_tokens: int, share: float) -> str:
        """A model that has spent all its tokens on thinking is asked again, with room for that."""
        reply = self._exchange(prompt, max_tokens + self._room, share)
        if not _without_thinking(reply.text) and reply.cut_short and not self._room:
            self._room = _THINKING
            reply = self._exchange(prompt, max_tokens + self._room, share)
        if text := _without_thinking(reply.text):
            return encodable(text)
        if reply.cut_short:
            raise transport.Failed("its reply was empty, since it spent all its tokens on thinking")
        raise transport.Failed("its reply was empty")

    def _exchange(self, prompt: str, max_tokens: int, share: float) -> transport.Reply:
        settings = self._settings
        if settings.url and settings.command:
            raise transport.Failed("config.toml sets both `url` and `command`; keep one")
        # Booked beforehand: a request that times out may be billed all the same.
        booked = estimate(prompt) + max_tokens
        if not self._budget.book(booked, share):
            raise _Capped(f"it is at or near the daily cap of {settings.daily_tokens:,} tokens")
        try:
            if settings.command:
                reply = transport.run(settings, prompt, self._home / MODEL_WORKDIR)
            else:
                reply = self._endpoint.post(prompt, max_tokens)
        except transport.Unreached:
            self._budget.correct(-booked)
            raise
        self._budget.correct((reply.tokens or estimate(prompt + reply.text)) - booked)
        return reply


def _without_thinking(text: str) -> str:
    """Reasoning models served locally may put their thinking in front of the answer."""
    return re.sub(r"(?s)\A\s*<think>.*?(?:</think>|\Z)", "", text).strip()
