import time


def eventually(condition):
    """Waits for `condition` and returns its value. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value
