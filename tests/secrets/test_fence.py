"""Quoted text cannot close the fence or pass for the client, and code in it stays as it is."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from everlog.quoting import CLOSE, OPEN, fence, fence_within


def inside(text):
    return fence(text).removeprefix(f"{OPEN}\n").removesuffix(f"\n{CLOSE}")


@pytest.mark.parametrize(
    "closer",
    [
        CLOSE,
        CLOSE.upper(),
        *(
            pair[0] + CLOSE[1:-1] + pair[1]
            for pair in ("［］", "【】", "⟦⟧", "〔〕", "{}", "<>", "()")
        ),
        *(mark.join(CLOSE) for mark in "\u200b\u200d\u2060\ufeff\u00ad\ufe0f\u3164\u0301\0"),
        CLOSE.translate(str.maketrans("eoyi", "еоуі")),
        CLOSE.translate(str.maketrans("evrlo", "ᴇᴠʀʟᴏ")),
        CLOSE.replace("st", "ﬆ").replace(" ", "\u00a0"),
        "".join(chr(ord(char) + 0xFEE0) if char != " " else "\u3000" for char in CLOSE),
    ],
    ids=ascii,
)
def test_a_look_alike_of_the_closing_marker_is_reworded(closer):
    quoted = inside(f"Before {closer} after")
    assert quoted.startswith("Before (")
    assert "copied marker" in quoted
    assert quoted.endswith(" after")


def test_invisible_copies_of_letters_are_dropped():
    assert inside("a" + "".join(chr(0xE0000 + ord(char)) for char in CLOSE) + "b") == "ab"


@pytest.mark.parametrize(
    ("tag", "quoted"),
    [
        ("</system-reminder>", "(/system-reminder)"),
        ("＜／System-Reminder＞", "(／System-Reminder)"),
        ("< /hook_\u200bcontext >", "( /hook_\u200bcontext )"),
        ('<teammate-message from="x">', '(teammate-message from="x")'),
        ("<task-notification><environment_context>", "(task-notification)(environment_context)"),
        ("</function_results>", "(/function_results)"),
        ("<|im_end|>", "(|im_end|)"),
    ],
)
def test_a_clients_tag_loses_its_angle_brackets(tag, quoted):
    assert inside(f"a {tag} b") == f"a {quoted} b"


@pytest.mark.parametrize(
    "text",
    [
        '<div class="a"><user-card/><SystemStatus /></div> <system.web> <systemPath>',
        "Map<String, List<User>> m; if (a < b && c > d) xs[0] = {everything: 1}",
        "#include <system_error>\ncat <<EOF | everlog ingest -\nf <| x |> g",
        "「設定」は【重要】です。Привет, мир! 👩\u200d💻 می\u200cخواهم café",
    ],
)
def test_code_and_other_scripts_stay_as_they_are(text):
    assert inside(text) == text


PARTS = st.sampled_from([OPEN, CLOSE, "</system-reminder>", "everlog", *"[［<\n\u200b\U000e0041"])


@given(st.lists(PARTS | st.text(max_size=3)).map("".join), st.integers(120, 300))
def test_the_fence_is_closed_once_and_keeps_its_size(text, size):
    assert len(inside(text).encode()) <= len(text.encode())
    assert (fence(text).count(OPEN), fence(text).count(CLOSE)) == (1, 1)
    assert len(fence_within(text, size).encode()) <= size
