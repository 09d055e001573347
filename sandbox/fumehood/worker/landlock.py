"""Landlock: the kernel's list of what a process may read. See landlock(7).

Rulesets stack, and a process needs the consent of each. Rules only ever grant, and they attach to
inodes, so a name that appears later gains nothing unless it lies in a folder granted whole.
"""

import os
import struct
import sys

from fumehood.worker import libc

assert sys.platform == "linux"

READ_FILE = 1 << 2
READ_FOLDER = 1 << 3

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_ASK_VERSION = 1
_PATH_BENEATH = 1
_FILE_RIGHTS_SINCE = {1: 13, 2: 14, 3: 15, 5: 16}
"""How many file rights there are, from each ABI version on."""
_TCP_SINCE, _SCOPES_SINCE = 4, 6


def abi_version() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def new_ruleset(abi: int) -> int:
    """A ruleset that refuses every file right, TCP, and signals and abstract sockets to outsiders."""
    rights = max(count for since, count in _FILE_RIGHTS_SINCE.items() if since <= abi)
    attributes = struct.pack("QQQ", (1 << rights) - 1, 0b11 * (abi >= _TCP_SINCE), 0b11 * (abi >= _SCOPES_SINCE))
    return libc.syscall(_CREATE_RULESET, attributes, len(attributes), 0)


def allow(ruleset: int, descriptor: int, rights: int) -> None:
    libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)


def allow_path(ruleset: int, path: str, rights: int, folder: int | None = None) -> None:
    """A link is not followed, so a rule for one grants nothing."""
    descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
    try:
        allow(ruleset, descriptor, rights)
    finally:
        os.close(descriptor)


def enforce(ruleset: int) -> None:
    libc.syscall(_RESTRICT_SELF, ruleset, 0)
