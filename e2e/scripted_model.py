"""A scripted model server on loopback: Anthropic Messages, Responses, Chat Completions, Gemini.

It gives its replies in order, one for each request.
Every request body is kept, so a test can check what really reached the model.
"""

import json
import threading
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
SUMMARY = "Summary of the conversation so far: some work was done."
COMPACTION_CUES = (
    "detailed summary of",
    "CONTEXT CHECKPOINT COMPACTION",
    "<state_snapshot>",
    "anchored summary",
    "context checkpoint summary",
    "Summarize this session for continuation",
)


@dataclass(frozen=True)
class Step:
    """One reply. String `args` make a free-form (Responses "custom") tool call."""

    text: str = ""
    tool: str = ""
    args: Json | str = field(default_factory=dict)
    namespace: str = ""
    input_tokens: int = 1200


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:24]


def counts_tokens(path: str) -> bool:
    return "count_tokens" in path or ":countTokens" in path


def user_texts(body: Json) -> Iterator[str]:
    """Yield the text of the user's messages, oldest first, in any of the formats."""
    for message in body.get("messages") or body.get("input") or body.get("contents") or []:
        if message.get("role") == "user" or message.get("type") == "agent_message":
            parts = message.get("content") or message.get("parts") or []
            if isinstance(parts, str):
                yield parts
            else:
                yield " ".join(p.get("text") or p.get("encrypted_content", "") for p in parts)


def anthropic_events(step: Step, model: str) -> Iterator[Json]:
    usage = {"input_tokens": step.input_tokens, "output_tokens": 40}
    head = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": head | {"content": [], "usage": usage}}
    blocks: list[tuple[Json, list[Json]]] = []
    if step.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": step.text}]))
    if step.tool:
        call = {"type": "tool_use", "id": new_id("toolu_"), "name": step.tool, "input": {}}
        blocks.append((call, [{"type": "input_json_delta", "partial_json": json.dumps(step.args)}]))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if step.tool else "end_turn", "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(step: Step) -> Iterator[Json]:
    response = {"id": new_id("resp_")}
    yield {"type": "response.created", "response": response}
    items: list[Json] = []
    if step.text:
        items.append(
            {
                "type": "message",
                "id": new_id("msg_"),
                "role": "assistant",
                "content": [{"type": "output_text", "text": step.text}],
            }
        )
    if step.tool:
        call = {"call_id": new_id("call_"), "name": step.tool}
        if step.namespace:
            call["namespace"] = step.namespace
        if isinstance(step.args, str):
            items.append({"type": "custom_tool_call", "input": step.args} | call)
        else:
            items.append({"type": "function_call", "arguments": json.dumps(step.args)} | call)
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    usage = {
        "input_tokens": step.input_tokens,
        "output_tokens": 40,
        "total_tokens": step.input_tokens + 40,
    }
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def chat_completion(step: Step, model: str) -> Json:
    message: Json = {"role": "assistant", "content": step.text or None}
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.args)}
        call = {"index": 0, "id": new_id("call_"), "type": "function", "function": function}
        message["tool_calls"] = [call]
    finish = "tool_calls" if step.tool else "stop"
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": step.input_tokens,
            "completion_tokens": 40,
            "total_tokens": step.input_tokens + 40,
        },
    }


def chat_chunks(step: Step, model: str) -> Iterator[Json]:
    whole = chat_completion(step, model) | {"object": "chat.completion.chunk"}
    [choice], usage = whole.pop("choices"), whole.pop("usage")
    yield whole | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]}
    end = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    yield whole | {"choices": [end], "usage": usage}


def gemini_reply(step: Step) -> Json:
    parts: list[Json] = []
    if step.text:
        parts.append({"text": step.text})
    if step.tool:
        parts.append(
            {"functionCall": {"name": step.tool, "args": step.args}, "thoughtSignature": "bW9jaw=="}
        )
    usage = {
        "promptTokenCount": step.input_tokens,
        "candidatesTokenCount": 40,
        "totalTokenCount": step.input_tokens + 40,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage}


class ScriptedModel(ThreadingHTTPServer):
    """Serves on a free loopback port. `requests` holds those of the conversation itself."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies: list[Step] = []
        self.requests: list[Json] = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, path: str, body: Json) -> Step:
        with self.lock:
            texts = list(user_texts(body))
            if texts and any(cue in texts[-1] for cue in COMPACTION_CUES):
                return Step(SUMMARY)
            if counts_tokens(path) or not (body.get("tools") or "input" in body):
                return Step("A title")  # token counts, titles and other side requests
            self.requests.append(body)
            return self.replies.pop(0) if self.replies else Step("Done.")


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        step = self.server.reply_to(self.path, body)
        if counts_tokens(self.path):
            tokens = len(json.dumps(body)) // 4
            self.send_json({"input_tokens": tokens, "totalTokens": tokens})
        elif "/messages" in self.path:
            self.send_events(anthropic_events(step, body["model"]))
        elif "/responses" in self.path:
            self.send_events(responses_events(step))
        elif "/chat/completions" in self.path and body.get("stream"):
            self.send_events(chat_chunks(step, body["model"]), end="data: [DONE]\n\n")
        elif "/chat/completions" in self.path:
            self.send_json(chat_completion(step, body["model"]))
        elif ":streamGenerateContent" in self.path:
            self.send_events(iter([gemini_reply(step)]))
        elif ":generateContent" in self.path:
            self.send_json(gemini_reply(step))
        else:
            self.send_error(404)

    def do_GET(self) -> None:
        self.send_error(404)

    def send_json(self, value: Json) -> None:
        self.send_body("application/json", json.dumps(value))

    def send_events(self, events: Iterator[Json], end: str = "") -> None:
        frames = (
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n"
            for e in events
        )
        self.send_body("text/event-stream", "".join(frames) + end)

    def send_body(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the requests are kept instead."""
