import json
import subprocess
import sys

from everlog import Memory

TOKEN = "ghp_" + "aB3dE5gH7jK9" * 3


def test_each_secret_is_listed_once_with_its_records_and_never_in_full(tmp_path):
    with Memory(tmp_path) as memory:
        first = memory.add(f"Use {TOKEN}, yes {TOKEN}", ts="2026-01-01T10:00Z")
        memory.add("Nothing here", ts="2026-01-02T10:00Z")
        password = memory.add("DB_PASSWORD=Summer2024!", ts="2026-01-03T10:00Z")
        again = memory.add(f"GH_TOKEN={TOKEN}", ts="2026-01-04T10:00Z")
        assert TOKEN in memory.show(first.id).record.text  # the archive stays verbatim
        assert [secret.records for secret in memory.secrets(since="2026-01-04")] == [[again.id]]

    command = [sys.executable, "-m", "everlog", "--home", tmp_path, "secrets"]
    listed = json.loads(subprocess.check_output([*command, "--json"]))
    assert [(s["kind"], s["masked"], s["records"]) for s in listed] == [
        ("password", "[masked]", [password.id]),
        ("GitHub token", "ghp_aB3d[masked]", [first.id, again.id]),
    ]
    printed = subprocess.check_output(command, text=True)
    assert f"{first.id[:12]} {again.id[:12]}" in printed
    assert TOKEN[:10] not in printed
    assert "Summer" not in printed
