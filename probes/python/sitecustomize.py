# Starts tracing in a Python that a test has started, then gives way to any other sitecustomize.
# Every Python on the machine may read this file, so it keeps to syntax that all of them know.
import os
import sys

folder = os.path.dirname(__file__)
try:
    if sys.version_info[:2] >= (3, 9):  # noqa: UP036
        __import__("thresher_trace").start_in_child()
except Exception:
    # With no log, the child counts as untraced.
    pass
finally:
    sys.path[:] = [entry for entry in sys.path if entry != folder]

ours = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if getattr(error, "name", __name__) != __name__:
        raise
    sys.modules[__name__] = ours
