"""Translates Claude Code's tool calls into client-neutral `Step`s."""

from everlog.records import Step
from everlog.sources.builder import todo

Spans = dict[str, tuple[int, int]]


def steps(tool: str, text: str, spans: Spans) -> list[Step]:
    """Return a call's steps. `spans` says where each of its arguments stands in `text`."""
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
        case "NotebookEdit" if "notebook_path" in spans:
            # With no `old`: a cell is changed, and the call does not say what the file becomes.
            return [Step("edit", values["notebook_path"], spans.get("new_source"))]
        case "TodoWrite":
            items = [name.removesuffix("content") for name in spans if name.endswith(".content")]
            listed = [(values.get(f"{item}status", ""), values[f"{item}content"]) for item in items]
            return [todo(listed)]
        case "ExitPlanMode" if "plan" in spans:
            return [Step("plan", text=spans["plan"])]
    return []
