"""Give memory back after a crowd has left. An idle Python would keep it for good."""

import ctypes
import gc
import sys
import time
from typing import NoReturn

EVERY_SECONDS = 60


def keep_tidy() -> NoReturn:
    while True:
        time.sleep(EVERY_SECONDS)
        gc.collect()
        # Only Linux's usual C library holds on to freed memory, and only it has this function.
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
