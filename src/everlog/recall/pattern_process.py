"""The child process of `patterns`. It is run as a script, with the standard library alone."""

import faulthandler
import pickle
import sys
import time
from itertools import islice


def main() -> None:
    while True:
        try:
            pattern, texts, most, seconds = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # This watchdog needs no signal and no interpreter lock, and outlasts a killed parent.
        faulthandler.dump_traceback_later(seconds, exit=True)
        start = time.monotonic()
        found = enumerate(map(pattern.search, texts))
        spans = ((position, match.span()) for position, match in found if match)
        answer = list(islice(spans, most)), time.monotonic() - start
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
