"""An archive as a store: it is read where it lies, and never unpacked."""

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz")
UNSUPPORTED = (".7z", ".rar", ".tar.bz2", ".tar.xz", ".tar.zst")


def is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)
