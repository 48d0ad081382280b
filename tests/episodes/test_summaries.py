import pytest
from scripted_sessions import Claude

from everlog.index.activity import summaries

# A runner's command, and the end of its output after a failure and after a success.
RUNNERS = [
    ("pytest", "=== 2 failed, 8 passed, 1 warning in 0.31s ===", "10 passed, 1 xfailed in 0.2s"),
    ("pytest", "8 passed, 2 errors in 0.31s", "10 passed in 65.20s (0:01:05)"),
    ("python -m unittest", "Ran 4 tests in 0.1s\n\nFAILED (errors=1)", "Ran 4 tests in 0.1s\n\nOK"),
    ("go test ./...", "FAIL\tshop/cart\t0.2s\nFAIL", "ok  \tshop/cart\t0.2s"),
    (
        "cargo test",
        "test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out",
        "test result: ok. 4 passed; 0 failed; 0 ignored; 0 filtered out; finished in 0.01s",
    ),
    ("npx jest", "Tests:       1 failed, 9 passed, 10 total", "Tests:       10 passed, 10 total"),
    ("npx vitest run", "      Tests  1 failed | 9 passed (10)", "      Tests  10 passed (10)"),
    ("bun test", " 12 pass\n 228 fail\nRan 240 tests", " 240 pass\n 0 fail\nRan 240 tests"),
    ("npx mocha", "  9 passing (20ms)\n  1 failing", "  10 passing (20ms)"),
    ("bundle exec rspec", "10 examples, 1 failure", "10 examples, 0 failures, 1 pending"),
    (
        "mvn test",
        "[ERROR] Tests run: 10, Failures: 0, Errors: 1, Skipped: 0",
        "[INFO] Tests run: 10, Failures: 0, Errors: 0, Skipped: 0",
    ),
    ("./gradlew test", "10 tests completed, 1 failed", "BUILD SUCCESSFUL in 4s"),
    (
        "dotnet test",
        "Failed!  - Failed:     1, Passed:     9, Skipped:     0, Total:    10, Duration: 9 ms",
        "Passed!  - Failed:     0, Passed:    10, Skipped:     0, Total:    10, Duration: 9 ms",
    ),
    ("node --test", "# tests 10\n# pass 9\n# fail 1", "# tests 10\n# pass 10\n# fail 0"),
    ("npm test", "ℹ pass 9\nℹ fail 1", "ℹ pass 10\nℹ fail 0"),
    ("mix test", "10 tests, 1 failure", "10 tests, 0 failures"),
    ("phpunit", "Tests: 10, Assertions: 20, Failures: 1.", "OK (10 tests, 20 assertions)"),
    ("swift test", "Executed 9 tests, with 1 failure", "Executed 9 tests, with 0 failures"),
]


def test_each_runners_summary_is_read_behind_a_pipe(remember):
    sessions = []
    for number, (command, failed, passed) in enumerate(RUNNERS):
        session = Claude(f"run-{number}", cwd=f"/work/{number}")
        for step, output in enumerate((failed, failed, passed)):
            session.run(f"{command} 2>&1 | tail -4", output)
            session.edit("cart.src", f"try {step}", f"try {step + 1}")
        sessions.append(session)
    found = remember(*sessions).episodes(limit=100)
    read = {(e.problem.text, len(e.attempts), e.fix and e.fix.outcome.text) for e in found}
    assert read == {(failed, 1, passed) for _, failed, passed in RUNNERS}


@pytest.mark.parametrize(
    "line",
    [
        "  ✓ reports 2 errors",
        "2025/05/13 the worker gave up on the queue after 3 failed deliveries to the shop",
        "Ran 10 tests across 1 file.",
        "ok  \tshop/cart\t0.2s [no tests to run]",
    ],
)
def test_a_count_elsewhere_is_no_summary(line):
    assert summaries.verdict(line) is None
