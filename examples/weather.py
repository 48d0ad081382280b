"""A second, smaller invented project: a weather station on a balcony."""

from transcript import Session


def logger(s: Session) -> None:
    s.user("""Write a logger for my balcony weather station. I prefer metric units everywhere,
        and plain CSV files to a database.""")
    s.write(
        "logger.py",
        """
        import csv
        from datetime import UTC, datetime


        def log(sensor, path):
            celsius = int.from_bytes(sensor.read(2), "big") / 100
            with open(path, "a", newline="") as file:
                csv.writer(file).writerow([datetime.now(UTC).isoformat(), celsius])
        """,
    )
    s.commit("Log the temperature", "1 file changed, 8 insertions(+)")
    s.say("logger.py appends one row for each reading, with the time in UTC and degrees Celsius.")


def frost(s: Session) -> None:
    s.user("The chart says it was 653 degrees on the balcony at dawn. There was frost.")
    s.fail("pytest -q", "FAILED test_logger.py::test_below_zero - assert 653.36 == -2.0")
    s.think("655.36 minus 2 is 653.36: a negative number is being read as unsigned.")
    s.edit("logger.py", '"big")', '"big", signed=True)')
    s.run("pytest -q", "3 passed in 0.03s")
    s.commit("Read temperatures below zero", "1 file changed, 1 insertion(+), 1 deletion(-)")
    s.say("""The sensor sends a signed 16-bit number and we read it as unsigned, so -2 degrees
        wrapped around to 653. It is read as signed now.""")
