"""Counts each request's tokens once, though every line of its reply repeats them."""

from everlog.records import Record
from everlog.sources.claude_code.line import Line
from everlog.sources.fields import dig, string

_REQUESTS = 20  # that are remembered; the lines of one reply stand close together


def count(line: Line, record: Record) -> None:
    """Give a line's record the tokens that the reply's other records do not have.

    The counts grow while a reply streams, so only its last line has the totals. The client
    reports cached input apart from the rest, while a record's input includes it.
    """
    usage = dig(line.entry, "message", "usage")
    if not isinstance(usage, dict):
        return
    fresh, written, output, cached = (
        number if isinstance(number := usage.get(name), int) and 0 < number < 2**53 else 0
        for name in (
            "input_tokens",
            "cache_creation_input_tokens",
            "output_tokens",
            "cache_read_input_tokens",
        )
    )
    counted = line.state.counted
    request = string(dig(line.entry, "message", "id")) or string(line.entry.get("requestId"))
    shares = counted.setdefault(request or record.id, {})
    if len(counted) > _REQUESTS:
        del counted[next(iter(counted))]
    own = shares.get(record.id, (0, 0, 0))  # a line may come again
    first, second, third = (
        own[n] + max(total - sum(share[n] for share in shares.values()), 0)
        for n, total in enumerate((fresh + written + cached, output, cached))
    )
    if first or second or third:
        record.tokens = shares[record.id] = (first, second, third)
