"""An exchange is a prompt and all that follows it in its session, up to the next prompt.

A prompt that was taken back opens one only for the records that were abandoned with it.
"""

from everlog.index import Index
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.origin import Origin
from everlog.records import Record


def opens(origin: str = "NULL") -> str:
    """The condition that the record `r` opens an exchange, for a record of this origin (in SQL)."""
    return f"""r.tier = {Tier.DIALOGUE} AND r.role = 'user'
        AND (r.origin != '{Origin.ABANDONED}' OR r.origin IS {origin})"""


def _prompt_row(record: str) -> str:
    return f"""(SELECT t.n FROM records member JOIN turns t USING (session)
            CROSS JOIN records r ON r.n = t.n
        WHERE member.n = {record} AND t.ts <= member.ts AND (t.ts < member.ts OR t.n <= member.n)
            AND t.role = 'user' AND {opens("member.origin")}
        ORDER BY t.ts DESC, t.n DESC LIMIT 1)"""


def prompt_of(index: Index, n: int) -> Record | None:
    """The prompt that opened the exchange of the record in this row."""
    prompt = index.value(f"SELECT {_prompt_row('?')}", n)
    return None if prompt is None else index.record(prompt)


def opened_by(index: Index, prompt: int) -> Scope:
    """The records of the exchange that the prompt in this row opens."""
    rows = index.column(
        f"""SELECT later.n FROM records prompt JOIN records later USING (session)
        WHERE prompt.n = ? AND later.ts >= prompt.ts AND {_prompt_row("later.n")} = prompt.n""",
        prompt,
    )
    return Scope().among("n", rows)
