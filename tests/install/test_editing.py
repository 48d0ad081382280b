"""The two editors, on any layout."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from everlog.install import jsonc, toml

GAPS = st.sampled_from(["", " ", "\n", "\n\t", ' // a, "b" }\n  ', " /* ], */ "])
WORDS = st.sampled_from(["a", "b", "//c", '/*"', ",]", "é\\"])
VALUES = st.recursive(
    WORDS | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


def written(draw, value):
    if not isinstance(value, dict | list):
        return json.dumps(value)
    keyed = isinstance(value, dict)
    members = [
        draw(GAPS)
        + (f"{json.dumps(item)}:{draw(GAPS)}" if keyed else "")
        + written(draw, value[item] if keyed else item)
        + draw(GAPS)
        for item in value
    ]
    inside = ",".join(members) + "," * bool(members and draw(st.booleans())) + draw(GAPS)
    return f"{{{inside}}}" if keyed else f"[{inside}]"


def comments(text):
    return text.count("// a,") + text.count("/* ], */")


@given(st.data(), st.dictionaries(WORDS, VALUES, max_size=3), st.lists(WORDS, max_size=3), VALUES)
def test_json_edits_change_one_value_and_keep_every_comment(data, others, listed, new):
    document = others | {"list": listed}
    text = written(data.draw, document)
    assert jsonc.loads(text) == document
    for keys, expected in [
        (("new",), document | {"new": new}),
        (("list", len(listed)), document | {"list": [*listed, new]}),
    ]:
        added = jsonc.put(text, keys, new)
        assert (jsonc.loads(added), comments(added)) == (expected, comments(text))
        assert "".join(jsonc.delete(added, keys).split()) == "".join(text.split())
    for n in range(len(listed)):
        cut = jsonc.delete(text, ("list", n))
        assert jsonc.loads(cut) == document | {"list": listed[:n] + listed[n + 1 :]}
        assert comments(cut) == comments(text)


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_json_additions_follow_the_files_indentation(indent):
    before, after = {"a": {"b": [1]}}, {"a": {"b": [1], "c": [{"d": 2}]}}
    added = jsonc.put(json.dumps(before, indent=indent), ("a", "c", 0), {"d": 2})
    assert added == json.dumps(after, indent=indent)
    assert jsonc.delete(added, ("a", "c")) == json.dumps(before, indent=indent)


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x"  # no final line break',
        '[servers.a]\ncommand = "a"\n\n# About the interface\n[tui]\nb = 1\n',
        'servers.a.command = "a"\n\n[tui]\nb = 1\n',
        'servers = { a = { command = "a" } }\n',
        "[servers]\n# none yet\n",
    ],
)
def test_toml_takes_a_table_in_any_layout(text):
    ours = {"command": "c", "env": {"A": "1"}}
    added = toml.put(text, ("servers", "ours"), ours)
    updated = toml.put(added, ("servers", "ours", "env"), {"B": "2"})
    before = toml.loads(text)
    for edited, entry in [(added, ours), (updated, ours | {"env": {"B": "2"}})]:
        servers = before.get("servers", {}) | {"ours": entry}
        assert toml.loads(edited) == before | {"servers": servers}
        assert "".join(toml.delete(edited, ("servers", "ours")).split()) == "".join(text.split())


def test_toml_keeps_the_comment_above_the_next_table():
    later = "\n# About the interface\n[tui]\nb = 1\n"
    text = toml.put("a = 1\n", ("servers", "ours"), {"command": "c", "env": {"A": "1"}}) + later
    assert toml.delete(text, ("servers", "ours")) == "a = 1\n" + later
