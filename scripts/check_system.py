"""Refuse a system that the pinned PyTorch and ONNX Runtime have no wheels for, before pip does."""

import platform
import sys

OLDEST_MACOS = (14,)
OLDEST_GLIBC = (2, 28)


def shortcoming() -> str:
    if platform.system() == "Darwin":
        if platform.machine() != "arm64":
            return "this Mac, or this Python, is made for an Intel processor"
        release = platform.mac_ver()[0]
        return f"this is macOS {release}" if _is_older(release, OLDEST_MACOS) else ""
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        return f"this is {platform.system()} on {platform.machine()}"
    library, release = platform.libc_ver()
    if library != "glibc":
        return "this Linux has no glibc"
    return f"this Linux has glibc {release}" if _is_older(release, OLDEST_GLIBC) else ""


def _is_older(release: str, oldest: tuple[int, ...]) -> bool:
    return tuple(map(int, release.split(".")[:2])) < oldest


if __name__ == "__main__" and (reason := shortcoming()):
    sys.exit(
        f"litscreen cannot be installed here: {reason}.\n"
        "It needs a Mac with Apple silicon and macOS 14 or later, or 64-bit Linux with glibc 2.28 "
        "or later.\nOn other computers, use Docker Compose: see docs/deployment.md."
    )
