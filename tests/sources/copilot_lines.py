"""Write events as Copilot CLI does."""

from sources.writers import SESSION, SHOP, at, uid


def event(n, type, agent=None, /, **data):
    line = {"type": type, "data": data, "id": uid(n), "timestamp": at(n), "parentId": uid(n - 1)}
    return line | ({"agentId": agent} if agent else {})


def start(n=0, session=SESSION):
    context = {"cwd": SHOP, "branch": "main", "repositoryHost": "example.com", "repository": "a/b"}
    return event(n, "session.start", sessionId=session, startTime=at(n), context=context)


def asks(n, text, agent=None, **more):
    sent = f"<current_datetime>{at(n)}</current_datetime>\n\n{text}"
    return event(n, "user.message", agent, content=text, transformedContent=sent, **more)


def called(n, tool, arguments, output, agent=None, **more):
    """A call in its three events, which take the numbers `n` and `n + 1`."""
    call = {"toolCallId": f"c{n}", "arguments": arguments}
    done = {"success": True, "result": {"content": output, "detailedContent": output}} | more
    return [
        event(n, "assistant.message", agent, content="", toolRequests=[call | {"name": tool}]),
        event(n + 0.5, "tool.execution_start", agent, toolName=tool, **call),
        event(n + 1, "tool.execution_complete", agent, toolCallId=f"c{n}", **done),
    ]
