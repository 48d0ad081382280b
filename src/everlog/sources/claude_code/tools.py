"""Claude Code's tools, in the client-neutral terms of `Step`."""

from everlog.records import Step

Spans = dict[str, tuple[int, int]]


def steps(tool: str, text: str, spans: Spans) -> list[Step]:
    """`spans` says where each argument of the call stands in `text`."""
    values = {name: text[start:end] for name, (start, end) in spans.items()}
    path = values.get("file_path")
    match tool:
        case "Bash" if "command" in spans:
            return [Step("command", text=spans["command"])]
        case "Read" if path:
            return [Step("read", path)]
        case "Write" if path and "content" in spans:
            return [Step("write", path, spans["content"])]
        case "Edit" | "MultiEdit" if path:
            prefixes = [n.removesuffix("old_string") for n in spans if n.endswith("old_string")]
            return [
                Step(
                    "edit",
                    path,
                    spans.get(f"{prefix}new_string"),
                    old=spans[f"{prefix}old_string"],
                    every=values.get(f"{prefix}replace_all") == "true",
                )
                for prefix in prefixes
            ]
        case "ExitPlanMode" if "plan" in spans:
            return [Step("plan", text=spans["plan"])]
    return []
