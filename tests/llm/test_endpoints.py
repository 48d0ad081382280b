"""Endpoints that refuse parameters, think, or are busy still answer, or say why they do not."""

import time
from email.utils import formatdate

import pytest

ANSWER = "In src/auth/."


def completion(content, finish="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"message": message, "finish_reason": finish}]}, {}


def error(message, status=400, **headers):
    return status, {"error": {"message": message, "type": "invalid_request_error"}}, headers


def gpt_5(request):
    if "max_tokens" in request:
        return error(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead."
        )
    if request.get("temperature", 1) != 1:
        return error("Unsupported value: 'temperature' does not support 0 with this model.")
    if request.get("reasoning_effort") == "none":
        return error("Unsupported value: 'reasoning_effort' does not support 'none'.")
    # Its hidden reasoning counts towards the limit.
    needed = 600 if request.get("reasoning_effort") == "low" else 6000
    enough = request["max_completion_tokens"] > needed
    return completion(ANSWER) if enough else completion("", "length")


def model_without_reasoning(request):
    if "reasoning_effort" in request:
        return error("Unrecognized request argument supplied: reasoning_effort")
    return completion(ANSWER)


def ollama(request):
    if request.get("reasoning_effort") == "none":
        return completion(ANSWER)
    return completion("", "length", reasoning="The user asks where")


def ollama_that_always_thinks(request):
    if request["max_tokens"] > 2000:
        return completion(ANSWER, reasoning="The user asks where auth is.")
    return completion("", "length", reasoning="The user asks where")


def server_that_thinks_aloud(request):
    if request["max_tokens"] > 2000:
        return completion(f"<think>The user asks where auth is.</think>{ANSWER}")
    return completion("<think>The user asks where", "length")


def ask(memory):
    return memory._home.language_model.ask("Where does auth live?", max_tokens=120)


def failure(memory):
    assert ask(memory) is None
    (notice,) = memory.stats().notices
    return notice


@pytest.mark.parametrize(
    "server",
    [gpt_5, model_without_reasoning, ollama, ollama_that_always_thinks, server_that_thinks_aloud],
)
def test_a_model_answers_and_what_it_needs_is_learnt_once(configured, endpoint, server):
    endpoint.respond = server
    memory = configured(endpoint.setting)
    assert ask(memory) == ANSWER
    endpoint.requests.clear()
    assert ask(memory) == ANSWER
    assert len(endpoint.requests) == 1


def test_thinking_is_bounded_and_counts_towards_the_cap(configured, endpoint):
    endpoint.respond = lambda _: completion("", "length", reasoning="Hmm")
    assert "daily cap" in failure(configured(endpoint.setting, "daily_tokens = 1000"))
    assert len(endpoint.requests) == 1
    assert "spent all its tokens on thinking" in failure(configured(endpoint.setting))
    assert len(endpoint.requests) == 3


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), (None, 30)])
def test_a_busy_endpoint_is_asked_again_when_it_says(
    configured, endpoint, monkeypatch, header, seconds
):
    slept = []
    monkeypatch.setattr("everlog.llm.endpoint.time.sleep", slept.append)
    memory = configured(endpoint.setting)
    header = header or formatdate(time.time() + seconds, usegmt=True)
    replies = [error("Slow down.", 429, **{"Retry-After": header}), completion(ANSWER)]
    endpoint.respond = lambda _: replies.pop(0)
    assert ask(memory) == ANSWER
    assert len(slept) == 1 and 0 < slept[0] <= seconds


@pytest.mark.parametrize(("header", "requests"), [("3600", 1), ("0", 4), ("soon", 1)])
def test_waiting_has_an_end(configured, endpoint, header, requests):
    endpoint.respond = lambda _: error("Rate limit reached.", 429, **{"Retry-After": header})
    assert "Rate limit reached" in failure(configured(endpoint.setting))
    assert len(endpoint.requests) == requests


@pytest.mark.parametrize(
    ("response", "shown"),
    [
        (error("model 'tiny' not found", 404), "status 404: model 'tiny' not found."),
        (error("The context is too long."), "status 400: The context is too long."),
        ((500, {"error": "out of memory"}, {}), "status 500: out of memory."),
        ((502, b"Bad\n\x1b[1mgateway \xff", {}), "status 502: Bad gateway"),
        (error("No credit is left.", 200), "No credit is left."),
        (error("Neither opensesame nor ghp_" + "a1B2c3D4e5F6" * 3, 401), "[masked] nor [masked]"),
    ],
)
def test_the_endpoint_s_own_error_is_shown_masked(
    configured, endpoint, monkeypatch, response, shown
):
    monkeypatch.setenv("MODEL_KEY", "opensesame")
    endpoint.respond = lambda _: response
    assert shown in failure(configured(endpoint.setting, 'key_variable = "MODEL_KEY"'))


def test_a_command_s_own_error_is_shown(configured, command):
    command.answers("Not logged in", fails=True)
    assert "status 1: Not logged in." in failure(configured(command.setting))
