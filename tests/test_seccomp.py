"""The system call tables, against libseccomp's. Only one of them can be run on any one machine."""

import ctypes
import ctypes.util
import struct
import sys

import pytest

from tests.support import need

if sys.platform != "linux":
    pytest.skip("needs Linux", allow_module_level=True)

from fumehood.worker import seccomp


@pytest.mark.parametrize("machine", seccomp.ARCHITECTURES)
def test_numbers_agree_with_libseccomp(machine):
    need(name := ctypes.util.find_library("seccomp"), "libseccomp")
    library = ctypes.CDLL(name)
    library.seccomp_arch_resolve_name.restype = ctypes.c_uint32
    architecture = library.seccomp_arch_resolve_name(machine.encode())
    assert architecture == seccomp.ARCHITECTURES[machine]
    for call, row in seccomp.ALLOWED.items():
        number = library.seccomp_syscall_resolve_name_arch(ctypes.c_uint32(architecture), call.encode())
        assert getattr(row, machine) == (number if number >= 0 else None), call


@pytest.mark.parametrize("machine", seccomp.ARCHITECTURES)
def test_no_jump_leaves_the_filter(machine):
    program = list(struct.iter_unpack("HBBI", seccomp.build_filter(machine)))
    assert max(at + 1 + max(yes, no) for at, (_, yes, no, _) in enumerate(program[:-1])) == len(program) - 1
