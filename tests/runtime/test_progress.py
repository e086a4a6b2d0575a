import logging
import threading

from stallwise.runtime import progress


def test_only_a_slow_step_reports_progress(monkeypatch):
    lines, reported = [], threading.Event()
    handler = logging.Handler()
    handler.emit = lambda record: (lines.append(record.getMessage()), reported.set())
    monkeypatch.setattr(progress.log, "handlers", [handler])
    with progress.step("quick"):
        pass
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.step("slow"):
        assert reported.wait(60)
    assert [line.split()[0] for line in lines] == ["slow"]
