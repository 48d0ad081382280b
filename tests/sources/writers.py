"""Write transcripts as each client does."""

import json
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta

from everlog.archive import originals

START = datetime(2026, 3, 4, 10, tzinfo=UTC)
SHOP = "/home/user/shop"
SESSION = "0195aaaa-1111-7222-8333-444455556666"


def at(seconds):
    return (START + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def uid(name):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(name)))


def lines(*entries):
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries).encode()


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def grow(path, data):
    with path.open("ab") as file:
        file.write(data)


def prompts(memory):
    return [r.text for r in memory.records() if (r.role, r.type) == ("user", "text")]


def stored_bytes(memory):
    streams = memory.home.glob("archive/*/originals/*/*.zst")
    unpacked = (piece.data() for path in streams for piece in originals.pieces(path))
    return b"".join([*unpacked, *(p.read_bytes() for p in memory.home.glob("archive/*/log/*"))])


def claude(n, type, content, parent=None, session=SESSION, cwd=SHOP, **more):
    return {
        "type": type,
        "uuid": uid(n),
        "parentUuid": uid(n - 1 if parent is None else parent),
        "sessionId": session,
        "timestamp": at(n),
        "cwd": str(cwd),
        "message": {"role": type, "content": content},
        **more,
    }


def claude_path(user_home, session=SESSION):
    return user_home / ".claude/projects/-home-user-shop" / f"{session}.jsonl"


def codex(n, line_type, /, **payload):
    return {"timestamp": at(n), "type": line_type, "payload": payload}


def codex_says(n, role, text):
    content = [{"type": "input_text", "text": text}]
    return codex(n, "response_item", type="message", role=role, content=content)


def codex_meta(n=0, id=SESSION, cwd=SHOP, **more):
    git = {"branch": "main", "repository_url": "https://token@example.com/us/shop.git"}
    return codex(n, "session_meta", **{"id": id, "cwd": str(cwd), "git": git} | more)


def gemini(n, type, content, **more):
    return {"id": uid(n), "timestamp": at(n), "type": type, "content": content, **more}


def gemini_head(session=SESSION):
    return {"sessionId": session, "projectHash": "ab12", "startTime": at(0), "kind": "main"}


def gemini_call(n, name, args, output, **more):
    result = [{"functionResponse": {"id": f"c{n}", "name": name, "response": {"output": output}}}]
    call = {"id": f"c{n}", "name": name, "args": args, "status": "success", "result": result}
    return gemini(n, "gemini", "", toolCalls=[call | more])


def opencode_session(id="ses_1", created=0, **more):
    time = {"created": milliseconds(created)}
    info = {"id": id, "slug": "tidy", "projectID": "p", "directory": SHOP, "title": "Webhooks"}
    return {"info": info | {"version": "1.19.5", "time": time} | more}


def opencode(n, role, *parts, **more):
    info = {"id": f"msg_{n:03}", "role": role, "time": {"created": milliseconds(n)}}
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"info": info | more, "parts": parts}


def opencode_call(tool, arguments, output, status="completed", **metadata):
    state = {"status": status, "input": arguments, "output": output, "metadata": metadata}
    return {"type": "tool", "tool": tool, "callID": f"call_{tool}", "state": state}


def milliseconds(seconds):
    return int(START.timestamp() + seconds) * 1000


def pi_head(id=SESSION, n=0, **more):
    return {"type": "session", "version": 3, "id": id, "timestamp": at(n), "cwd": SHOP, **more}


def pi(n, role, content, parent=None, **more):
    message = {"role": role, "content": content, "timestamp": milliseconds(n), **more}
    return pi_entry(n, "message", parent, message=message)


def pi_entry(n, type, parent=None, **more):
    parent = n - 1 if parent is None else parent
    ids = {"id": f"{n:08x}", "parentId": f"{parent:08x}" if parent else None}
    return {"type": type, **ids, "timestamp": at(n), **more}


def pi_call(n, name, arguments, *outputs, failed=False):
    call = {"type": "toolCall", "id": f"c{n}", "name": name, "arguments": arguments}
    blocks = [{"type": "text", "text": output} for output in outputs]
    result = pi(n + 1, "toolResult", blocks, toolCallId=f"c{n}", toolName=name, isError=failed)
    return pi(n, "assistant", [call]), result


def chatgpt(id, *messages, leaf=None, title="Webhooks"):
    """A message is (number, parent's number, role, text), then perhaps a dict of other fields."""
    mapping = {"n0": {"message": None, "parent": None}}
    for n, parent, role, text, *more in messages:
        message = {
            "author": {"role": role},
            "create_time": START.timestamp() + n,
            "content": {"content_type": "text", "parts": [text]},
            "recipient": "all",
        }
        mapping[f"n{n}"] = {"message": message | dict(*more), "parent": f"n{parent}"}
    return {
        "id": id,
        "title": title,
        "create_time": START.timestamp(),
        "mapping": mapping,
        "current_node": f"n{leaf or messages[-1][0]}",
    }


def claude_ai(id, *messages):
    listing = [
        {
            "uuid": uid((id, n)),
            "parent_message_uuid": uid((id, parent)),
            "sender": sender,
            "created_at": at(n),
            "content": [{"type": "text", "text": said}] if isinstance(said, str) else said,
        }
        for n, parent, sender, said in messages
    ]
    return {"uuid": id, "name": "Webhooks", "created_at": at(0), "chat_messages": listing}


def cursor(role, *blocks):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return {"role": role, "message": {"content": content}}


def cursor_rows(*bubbles):
    headers = [{"bubbleId": uid(n)} for n in range(1, len(bubbles) + 1)]
    composer = {
        "name": "Webhooks",
        "createdAt": START.timestamp() * 1000,
        "workspaceIdentifier": {"uri": {"fsPath": SHOP}},
        "fullConversationHeadersOnly": headers,
    }
    rows = {f"composerData:{SESSION}": composer}
    for n, bubble in enumerate(bubbles, 1):
        rows[f"bubbleId:{SESSION}:{uid(n)}"] = {"createdAt": at(n), **bubble}
    return rows


def cursor_database(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for table in ("ItemTable", "cursorDiskKV"):
            db.execute(f"CREATE TABLE IF NOT EXISTS {table}(key UNIQUE ON CONFLICT REPLACE, value)")
        db.execute("INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', 'not-a-real-token')")
        values = [(key, value and json.dumps(value)) for key, value in sorted(rows.items())]
        db.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", values)
    return path


CLINE = f"{START.timestamp():.0f}000_tre2b"


def cline(n, role, *blocks, **more):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    ts = int(START.timestamp() + n) * 1000
    return {"id": f"msg_{n}", "role": role, "content": content, "ts": ts, **more}


def cline_prompt(n, text, *blocks):
    return cline(n, "user", f'<user_input mode="act">{text}</user_input>', *blocks)


def cline_call(n, name, input, content):
    call = {"type": "tool_use", "id": f"c{n}", "name": name, "input": input}
    result = {"type": "tool_result", "tool_use_id": f"c{n}", "name": name, "content": content}
    return cline(n, "assistant", call), cline(n + 1, "user", result)


def cline_file(*messages, session=CLINE):
    head = {"version": 1, "updated_at": at(len(messages)), "agent": "lead", "sessionId": session}
    rest = {"origin": {"source": "cli"}, "messages": messages, "system_prompt": "Be brief. " * 30}
    return json.dumps(head | rest, indent=2, ensure_ascii=False).encode() + b"\n"
