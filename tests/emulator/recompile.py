"""Gives the mapped functions that the emulator has saved to real NVRTCs.

Usage: recompile.py FOLDER NVRTC...
"""

import ctypes
import sys
import time
from pathlib import Path


def strings(texts: list[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * len(texts))(*texts)


def complaint(nvrtc: ctypes.CDLL, folder: Path) -> str:
    headers = list(folder.rglob("*.cuh"))
    names = [bytes(header.relative_to(folder)) for header in headers]
    texts = [header.read_bytes() for header in headers]
    options = (folder / "options").read_bytes().split()
    major, minor = ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    # The command has given this to the emulator, but would not to an older NVRTC.
    if (major.value, minor.value) < (12, 4):
        options.remove(b"--minimal")
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    source = (folder / "program.cu").read_bytes()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, None, len(names), strings(texts), strings(names))
    if not nvrtc.nvrtcCompileProgram(program, len(options), strings(options)):
        return ""
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    return log.value.decode() or "it failed without a word"


def main(parent: str, *libraries: str) -> int:
    saved = [options.parent for options in Path(parent).glob("*/options")]
    folders = [folder for folder in saved if "-default-device" in (folder / "options").read_text()]
    failed = 0
    for library in map(Path, libraries):
        for builtins in library.parent.glob("libnvrtc-builtins.so.*"):
            ctypes.CDLL(str(builtins.absolute()))
        nvrtc = ctypes.CDLL(str(library.absolute()))
        for folder in folders:
            start = time.process_time()
            found = complaint(nvrtc, folder)
            print(f"{library.name}, {folder.name}: {found or f'{time.process_time() - start:.1f} s'}")
            failed += bool(found)
    print(f"Mapped functions in NVRTC: {len(folders) * len(libraries) - failed} passed, {failed} failed")
    return failed > 0 or not folders


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
