"""The named features that a record's score is a weighted sum of. See docs/recall.md."""
# ruff: noqa
# mypy: ignore-errors

import math
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from everlog.index.schema import Tier
from everlog.recall.candidates import Candidates
from everlog.recall.question import Question

Features = dict[str, float]

_DAY = 86_400_000_000


class Row(NamedTuple):
    n: int
    ts: int
    place: int
    dialogue: bool
    coverage: float  # the share of the question's word weight in and around the record
    features: Features


def describe(question: Question, found: Candidates, window) -> list[Row]:
    rows = _turns(question, found, window) + _others(question, found)
    return rows


def _sat(tf, k):
    return tf * (k + 1) / (tf + k) if tf else 0.0


def _turns(question: Question, found: Candidates, window) -> list[Row]:
    turns = found.turns
    terms = question.terms
    W = [t.weight for t in terms]
    total = sum(W) or 1
    counts = [[sum(map(turn.stems.count, term.needles)) for term in terms] for turn in turns]
    at = {(t.session, t.position): i for i, t in enumerate(turns)}
    ML = question.mean_length

    def bm(tfs, rel, k=1.2, b=0.75):
        norm = 1 - b + b * rel
        return sum(w * _sat(tf / norm, k) for w, tf in zip(W, tfs) if tf)

    def cov(tfs):
        return sum(w for w, tf in zip(W, tfs) if tf) / total

    def add(ix):
        return [sum(c) for c in zip(*(counts[i] for i in ix))]

    own = [bm(c, t.words / ML) for c, t in zip(counts, turns)]
    own2 = [bm(c, t.words / ML, 0.6, 0.3) for c, t in zip(counts, turns)]
    sit = defaultdict(list)
    for i, t in enumerate(turns):
        sit[t.session, t.ts // _DAY].append(i)
    sess = {
        k: bm([sum(map(bool, c)) for c in zip(*(counts[i] for i in ix))], 1)
        for k, ix in sit.items()
    }
    sessu = {
        k: bm(
            [sum(map(bool, c)) for c in zip(*(counts[i] for i in ix if turns[i].role == "user"))], 1
        )
        for k, ix in sit.items()
    }
    smax = {k: max(own[i] for i in ix) for k, ix in sit.items()}
    z = [found.meaning.get(t.n, (0.0, 0))[0] for t in turns]
    zs = {k: max(z[i] for i in ix) for k, ix in sit.items()}
    zs3 = {k: sum(sorted((z[i] for i in ix), reverse=True)[:3]) / 3 for k, ix in sit.items()}
    pairs = [(a.needles[0] + b.needles[0], min(a.weight, b.weight)) for a, b in pairwise(terms)]
    best = max(own, default=0) or 1
    best2 = max(own2, default=0) or 1
    bs = max(sess.values(), default=0) or 1
    bsu = max(sessu.values(), default=0) or 1
    zb = max(z, default=0) or 1
    rows = []
    for i, t in enumerate(turns):
        if not t.allowed:
            continue
        p, n, p2, n2 = (at.get((t.session, t.position + d)) for d in (-1, 1, -2, 2))
        w5 = [j for j in (p2, p, i, n, n2) if j is not None]
        w3 = [j for j in (p, i, n) if j is not None]
        c5, c3 = add(w5), add(w3)
        g = lambda v, j: v[j] if j is not None else 0.0
        key = (t.session, t.ts // _DAY)
        pa = p is not None and turns[p].asks
        asst = t.role == "assistant"
        f = {
            "turn": own[i] / best,
            "turn_abs": own[i] / total,
            "turn2": own2[i] / best2,
            "cov": cov(counts[i]),
            "cov3": cov(c3),
            "cov5": cov(c5),
            "w5": bm(c5, sum(turns[j].words for j in w5) / ML / len(w5)),
            "w3": bm(c3, sum(turns[j].words for j in w3) / ML / len(w3)),
            "prev": g(own, p) / best,
            "next": g(own, n) / best,
            "prev2": g(own, p2) / best,
            "next2": g(own, n2) / best,
            "answers": g(own, p) / best * pa,
            "after_q": float(pa),
            "session": sess[key] / bs,
            "session_abs": sess[key] / total,
            "session_max": smax[key] / best,
            "session_user": sessu[key] / bsu,
            "pairs": sum(w for s, w in pairs if s in t.stems) / total,
            "speaker": float(t.actor in question.speakers),
            "assistant": float(asst and not question.asks_assistant),
            "assistant_asked": float(asst and question.asks_assistant),
            "length": math.log(1 + t.words / ML),
            "loglen": math.log(1 + t.words),
            "asks": float(t.asks),
            "dated": float(t.dated),
            "when": float(t.dated and question.asks_when),
            "first": float(t.position == 1),
            "logpos": math.log(t.position),
            "said_inside": float(bool(window) and window[0] <= t.ts < window[1]),
            "top_in_session": float(own[i] == smax[key] > 0),
            "z": z[i],
            "z_rel": z[i] / zb,
            "z_prev": g(z, p),
            "z_next": g(z, n),
            "z_answers": g(z, p) * pa,
            "z_prev2": g(z, p2),
            "z_next2": g(z, n2),
            "z_window": max(z[j] for j in w5),
            "z_session": zs[key],
            "z_session3": zs3[key],
            "z_mean5": sum(z[j] for j in w5) / len(w5),
        }
        rows.append(Row(t.n, t.ts, t.place, True, f["cov3"], f))
    for name in ("w5", "w3"):
        top = max((r.features[name] for r in rows), default=0) or 1
        for r in rows:
            r.features[name] /= top
    return rows


def _others(question: Question, found: Candidates) -> list[Row]:
    total = sum(term.weight for term in question.terms) or 1
    rows = []
    for other in found.others:
        held = zip(question.terms, found.holds, strict=True)
        coverage = sum(term.weight for term, holders in held if other.n in holders) / total
        features = {
            "other_words": other.score,
            "other_cov": coverage,
            "prose" if other.tier == Tier.PROSE else "tool": 1.0,
        }
        rows.append(Row(other.n, other.ts, other.place, False, coverage, features))
    return rows
