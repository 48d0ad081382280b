"""Two weeks on an invented online bookshop. Each function is one session."""

from transcript import Session


def orders(s: Session) -> None:
    s.user("""Let's start the bookshop's order service. We use FastAPI with Pydantic v2.
        Always store prices as integer cents, never as floats.""")
    s.think("An order needs lines and a total. A database can wait until payments exist.")
    s.write(
        "shop/orders.py",
        """
        from pydantic import BaseModel


        class Line(BaseModel):
            isbn: str
            cents: int
            quantity: int = 1


        class Order(BaseModel):
            lines: list[Line]
            paid: bool = False

            def total(self) -> int:
                return sum(line.cents * line.quantity for line in self.lines)
        """,
    )
    s.run("pytest -q", "2 passed in 0.11s")
    s.commit("Add orders", "1 file changed, 15 insertions(+)")
    s.say("Orders are in shop/orders.py. Totals are sums of integer cents, so nothing rounds.")
    s.user("Should we go with Postgres or SQLite?")
    s.say("""SQLite. The shop takes a few hundred orders a day on one machine, so one writer is
        plenty, and a backup is a copy of one file. Postgres would be a second service to
        patch and watch. It pays off only once a second machine has to write.""")
    s.user("Agreed, we'll keep orders in SQLite. We deploy on Fridays, after the shop closes.")
    s.say("Understood: SQLite, and releases on Friday evening.")


def payments(s: Session) -> None:
    s.user("""Add a webhook for the payment provider. It signs each delivery with HMAC-SHA256,
        and we mark the order as paid only if the signature matches.""")
    s.think("The comparison must take constant time, or it leaks the signature byte by byte.")
    s.write(
        "shop/webhook.py",
        """
        import hashlib
        import hmac
        import json


        def verify(secret: bytes, body: bytes, signature: str) -> bool:
            payload = json.dumps(json.loads(body)).encode()
            expected = hmac.new(secret, payload, hashlib.sha256).hexdigest()
            return hmac.compare_digest(expected, signature)


        def handle(orders, event: dict) -> None:
            order = orders.get(event["order"])
            orders.mark_paid(order)
            orders.send_receipt(order)
        """,
    )
    s.run("pytest -q", "5 passed in 0.19s")
    s.commit("Mark orders as paid from a signed webhook", "1 file changed, 15 insertions(+)")
    s.say("The webhook is in shop/webhook.py. It has only met events that our own tests signed.")


def shipping(s: Session) -> None:
    s.user("Shipping should cost 3.95, and be free from 30.00 up.")
    s.read("shop/orders.py")
    s.edit(
        "shop/orders.py",
        "return sum(line.cents * line.quantity for line in self.lines)",
        "books = sum(line.cents * line.quantity for line in self.lines)\n"
        "        return books if books >= 3000 else books + 395",
    )
    s.run("pytest -q", "7 passed in 0.22s")
    s.commit("Charge shipping on small orders", "1 file changed, 2 insertions(+), 1 deletion(-)")
    s.say("Orders under 3000 cents now pay 395 for shipping. Exactly 3000 ships free.")
    s.user("""One correction: we deploy on Mondays now, not Fridays. Nobody was around when
        the last release broke over the weekend.""")
    s.say("Mondays from now on, which leaves the whole week to watch a release.")


def signatures(s: Session) -> None:
    check = "pytest -q tests/test_webhook.py"
    failure = """
        ...F
        ____________________ test_recorded_delivery ____________________
        >       assert verify(SECRET, delivery.body, delivery.signature), "signature mismatch"
        E       AssertionError: signature mismatch
        FAILED tests/test_webhook.py::test_recorded_delivery - AssertionError: signature mismatch
        1 failed, 3 passed in 0.09s
        """
    s.user("""Customers have paid but their orders stay unpaid. The webhook rejects every real
        delivery with a 401. I recorded one as a test, can you fix it?""")
    s.fail(check, failure)
    s.read("shop/webhook.py")
    s.think("We sign JSON that we serialised ourselves. Perhaps the provider sorts its keys.")
    s.edit("shop/webhook.py", "json.loads(body))", "json.loads(body), sort_keys=True)")
    s.fail(check, failure)
    s.say("Sorting the keys made no difference. I'll look at the bytes that were sent.")
    s.run(
        "head -c 80 tests/deliveries/paid.json",
        '{"id":"evt_204","order":1042,"title":"Café Stories","cents":1895}',
    )
    s.think("""No spaces after the colons, and the accent is not escaped. No choice of options
        will match every delivery: the signature covers the bytes, so parse only afterwards.""")
    s.edit(
        "shop/webhook.py",
        "    payload = json.dumps(json.loads(body), sort_keys=True).encode()\n"
        "    expected = hmac.new(secret, payload,",
        "    expected = hmac.new(secret, body,",
    )
    s.edit("shop/webhook.py", "import json\n", "")
    s.run(check, "....\n4 passed in 0.08s")
    s.commit("Verify webhooks over the raw body", "1 file changed, 1 insertion(+), 3 deletions(-)")
    s.say("""Fixed. The webhook parsed the JSON and serialised it again before checking the
        signature, which changed spaces and accents. verify() now signs the raw request body.""")


def duplicates(s: Session) -> None:
    s.user("""A customer got the same receipt three times. It looks like the provider retries
        a delivery when we answer slowly.""")
    s.todo(
        {
            "Ignore events that were handled before": "in_progress",
            "Send receipts after answering the provider": "pending",
        }
    )
    s.read("shop/webhook.py")
    s.edit(
        "shop/webhook.py",
        "    orders.mark_paid(order)\n",
        "    if order.paid:\n        return\n    orders.mark_paid(order)\n",
    )
    s.fail(
        "pytest -q tests/test_retries.py",
        """
        .F
        ____________________ test_two_deliveries_at_once ____________________
        E       sqlite3.OperationalError: database is locked
        FAILED tests/test_retries.py::test_two_deliveries_at_once - sqlite3.OperationalError
        1 failed, 1 passed in 5.14s
        """,
    )
    s.say("""A later retry is now ignored, but two deliveries at the same moment still race.
        Next I would record each event id under a unique index, in the same transaction.""")
    s.user("I have to go. Let's pick that up next time.")
