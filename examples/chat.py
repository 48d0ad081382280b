"""A chat that remembers, against any OpenAI-compatible endpoint.

OPENAI_BASE_URL=http://localhost:11434/v1 OPENAI_MODEL=llama3.2 python examples/chat.py [USER]
"""

import json
import os
import sys
import uuid
from http.client import HTTPException
from urllib.request import Request, urlopen

from everlog import Memory

URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1").rstrip("/")
MODEL = os.environ.get("OPENAI_MODEL", "gpt-4o-mini")
KEY = os.environ.get("OPENAI_API_KEY", "none")


def complete(messages: list[dict]) -> dict:
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {KEY}"}
    body = json.dumps({"model": MODEL, "messages": messages}).encode()
    with urlopen(Request(f"{URL}/chat/completions", body, headers), timeout=300) as response:
        return json.load(response)["choices"][0]["message"]


with Memory() as app:
    memory = app.for_user(sys.argv[1] if sys.argv[1:] else "me")
    session, window = str(uuid.uuid4()), []
    for prompt in filter(None, map(str.strip, sys.stdin)):
        context = memory.context(prompt, session=session, window=window)
        asked = {"role": "user", "content": prompt}
        try:
            reply = complete([{"role": "system", "content": context.text}, *window, asked])
        except (OSError, HTTPException, ValueError, LookupError) as error:
            print(f"{URL} gave no answer ({error}). Please try again.", file=sys.stderr)
            continue
        memory.add([asked, reply], session=session, model=MODEL)
        window = [*window, asked, reply][-20:]
        print(reply.get("content") or reply.get("refusal") or "", flush=True)
