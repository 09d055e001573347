"""The Linux system calls that Python has no function for."""

import ctypes
import os
import signal
import sys

assert sys.platform == "linux"

_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
_syscall.restype = ctypes.c_long

Argument = int | bytes | None


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _widened(arguments: tuple[Argument, ...]) -> list[object]:
    return [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]


def syscall(*arguments: Argument) -> int:
    return _checked(_syscall(*_widened(arguments)))


def prctl(option: int, first: Argument, second: Argument = 0) -> None:
    _checked(_prctl(*_widened((option, first, second, 0, 0))))


def die_with_parent() -> None:
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def forbid_inspection() -> None:
    """No core dump, and no other process of this user may read our memory or descriptors."""
    prctl(_PR_SET_DUMPABLE, 0)


def drop_privileges() -> None:
    """Give up every capability, for good."""
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _checked(_capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()))
