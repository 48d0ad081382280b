"""A user's refusal is shown with the action that it refuses."""

from test_origin import CALL, REFUSED, RESULT, SESSION, entry, ingested
from viewer.conftest import admitted, running


def test_the_refused_action_stands_beside_a_refusal_as_text(tmp_path):
    call = CALL | {"input": {"command": "psql -c 'truncate <firings>'"}}
    refused = RESULT | {"is_error": True, "content": f"{REFUSED}\nNo, archive them first."}
    said = [entry("a", "u1", 1, "assistant", [call]), entry("r", "a", 2, "user", [refused])]
    with ingested(tmp_path, [SESSION[0], *said]) as memory:
        [hit] = memory.search("archive them", origin="human").hits
    with running(tmp_path / "home") as server, admitted(server) as client:
        for address in (f"/record/{hit.id}", "/search?q=archive+them+first"):
            beside = client.get(address).text.partition("Refusing: ")[2].partition("</")[0]
            assert "truncate &lt;firings&gt;" in beside
