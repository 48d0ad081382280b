"""The question sets, read from their official files. The product sees the turns and no label."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

CODING_QUESTIONS = Path(__file__).parents[1] / "coding-questions.jsonl"
_LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


@dataclass
class Question:
    text: str
    now: datetime
    category: str
    evidence: set  # line numbers in the history, or record ids
    sessions: set = field(default_factory=set)  # those that hold the evidence
    id: str | None = None
    any_one: bool = False  # each piece of evidence is a whole answer


@dataclass
class History:
    name: str
    turns: list[dict] = field(default_factory=list)
    folder: Path | None = None  # transcripts, in place of turns
    questions: list[Question] = field(default_factory=list)

    def say(self, ts: datetime, actor: str, role: str, text: str, session: str) -> int:
        """Add a turn, and give its line number."""
        turn = {"ts": ts.isoformat(), "actor": actor, "role": role, "type": "text", "text": text}
        self.turns.append(turn | {"model": None, "session": session})
        return len(self.turns)

    def last(self) -> datetime:
        return max(datetime.fromisoformat(turn["ts"]) for turn in self.turns)


def locomo(path: Path) -> Iterator[History]:
    for sample in json.loads(path.read_bytes()):
        history, lines = History(f"locomo-{sample['sample_id']}"), {}
        conversation = sample["conversation"]
        for name, turns in _sessions(conversation):
            start = _time(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            for second, turn in enumerate(turns):
                text = " ".join(filter(None, (turn["text"], turn.get("blip_caption"))))
                said = start + timedelta(seconds=second)
                lines[turn["dia_id"]] = history.say(said, turn["speaker"], "user", text, name)
        now = history.last() + timedelta(days=1)
        for qa in sample["qa"]:
            named = re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))
            evidence = {lines[id] for id in named if id in lines}
            if evidence and (category := _LOCOMO_CATEGORIES.get(qa["category"])):
                history.questions.append(Question(qa["question"], now, category, evidence))
        yield history


def locomo_mismatched(path: Path) -> Iterator[History]:
    """Each conversation with another's questions, put to its own speakers."""
    histories = list(locomo(path))
    speakers = [sorted({turn["actor"] for turn in history.turns}) for history in histories]
    for i, history in enumerate(histories):
        names = dict(zip(speakers[i - 1], speakers[i], strict=True))
        questions = [
            replace(q, text=re.sub("|".join(names), lambda n, to=names: to[n[0]], q.text))
            for q in histories[i - 1].questions
            if not re.search(r"\d{4}", q.text)  # a date would give it away
        ]
        yield replace(history, questions=questions)


def longmemeval(path: Path, *, answerable: bool = True) -> Iterator[History]:
    """One history for each question. If not `answerable`, its evidence sessions are taken out."""
    for item in _longmemeval_items(path):
        history = History(f"longmemeval-{item['question_id']}{'' if answerable else '-without'}")
        _add_haystack(history, item, {}, answerable)
        yield history


def longmemeval_pooled(path: Path) -> Iterator[History]:
    """Every haystack in one history. A session that several of them hold is in it once."""
    history, seen = History("longmemeval-pooled"), {}
    for item in _longmemeval_items(path):
        _add_haystack(history, item, seen, answerable=True)
    yield history


def temporal(folder: Path, test: str) -> Iterator[History]:
    tests = {
        path.stem.removeprefix("test_"): json.loads(path.read_bytes())
        for path in sorted((folder / "TestData" / test).glob("*.json"))
    }
    for path in sorted((folder / "ConversationData").glob("*.json")):
        history, lines = History(f"temporal-{path.stem}"), {}
        previous = datetime.min.replace(tzinfo=UTC)
        for name, turns in _sessions(json.loads(path.read_bytes())):
            for turn in turns:
                said = _time(turn["date_time"], "%I:%M:%S %p on %A %d %B, %Y")
                previous = said = said + timedelta(seconds=said == previous)
                line = history.say(said, turn["speaker"], "user", turn["text"], name)
                lines[int(turn["response_number"])] = line
        now = history.last() + timedelta(minutes=50)
        for category, by_file in tests.items():
            for item in by_file.get(f"file_{path.stem}", ()):
                if evidence := {lines[n] for n in item["relevant_docs"] if n in lines}:
                    history.questions += [
                        Question(text, now, category, evidence) for text in item["questions"]
                    ]
        yield history


def coding(transcripts: Path) -> Iterator[History]:
    history = History("coding", folder=transcripts / "claude-code")
    for item in map(json.loads, CODING_QUESTIONS.read_bytes().splitlines()):
        now, evidence = datetime.fromisoformat(item["now"]), set(item["evidence"])
        history.questions.append(
            Question(item["question"], now, item["category"], evidence, any_one=True)
        )
    yield history


def _longmemeval_items(path: Path) -> Iterator[dict]:
    for item in json.loads(path.read_bytes()):
        labelled = any(t.get("has_answer") for turns in item["haystack_sessions"] for t in turns)
        if labelled and not item["question_id"].endswith("_abs"):
            yield item


def _add_haystack(history: History, item: dict, seen: dict, answerable: bool) -> None:
    now = _time(item["question_date"], "%Y/%m/%d (%a) %H:%M")
    question = Question(item["question"], now, item["question_type"], set(), id=item["question_id"])
    columns = (item[f"haystack_{name}"] for name in ("session_ids", "dates", "sessions"))
    for id, date, turns in zip(*columns, strict=True):
        is_evidence = id in item["answer_session_ids"]
        if is_evidence and not answerable:
            continue
        if id not in seen:
            name, start = f"session-{len(seen)}", _time(date, "%Y/%m/%d (%a) %H:%M")
            seen[id] = name, len(history.turns) + 1
            for second, turn in enumerate(turns):
                said = start + timedelta(seconds=second)
                history.say(said, turn["role"], turn["role"], turn["content"], name)
        name, first = seen[id]
        question.evidence |= {first + i for i, turn in enumerate(turns) if turn.get("has_answer")}
        if is_evidence:
            question.sessions.add(name)
    history.questions.append(question)


def _sessions(conversation: dict) -> list[tuple[str, list[dict]]]:
    names = [name for name in conversation if re.fullmatch(r"session_\d+", name)]
    return [(name, conversation[name]) for name in sorted(names, key=lambda n: int(n[8:]))]


def _time(text: str, format: str) -> datetime:
    return datetime.strptime(text, format).replace(tzinfo=UTC)
