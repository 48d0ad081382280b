"""Write lines as Qwen Code does."""

from sources.writers import claude

_PROVENANCE = {"user": "real_user", "assistant": "assistant_output"}


def line(n, type, *parts, **more):
    message = {"parts": [{"text": part} if isinstance(part, str) else part for part in parts]}
    usual = {"message": message, "provenance": _PROVENANCE.get(type, type)}
    return claude(n, type, None, **usual | more)


def system(n, subtype, parent=None, **payload):
    entry = line(n, "system", parent=parent, subtype=subtype, systemPayload=payload)
    del entry["message"]
    return entry


def called(n, tool, arguments, output, status="success", shown=""):
    """A call and its result, which take the numbers `n` and `n + 1`."""
    call = {"id": f"c{n}", "name": tool}
    response = call | {"response": {"output" if status == "success" else "error": output}}
    outcome = {"callId": f"c{n}", "status": status, "resultDisplay": shown}
    return [
        line(n, "assistant", {"functionCall": call | {"args": arguments}}),
        line(n + 1, "tool_result", {"functionResponse": response}, toolCallResult=outcome),
    ]
