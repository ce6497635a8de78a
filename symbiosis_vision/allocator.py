"""Tunes the C library's allocator for a process that handles one large frame after another."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED_BYTES = 32 << 20
_SPARE_BYTES = 20 << 20


def reuse_frame_memory() -> None:
    """By default glibc hands each freed frame back, and the next costs 1,500 page faults.

    Call this before importing ROS, whose libraries start threads as they load.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _SPARE_BYTES)
        # Otherwise every thread keeps spare frames of its own.
        mallopt(_M_ARENA_MAX, 1)
