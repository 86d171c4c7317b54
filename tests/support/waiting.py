import time


def wait_until(condition, what="the condition", timeout=180, interval=0.25):
    """Poll until `condition()` is truthy and return it. Generous, since machines get busy."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout} s in vain for {what}")
        time.sleep(interval)
    return result
