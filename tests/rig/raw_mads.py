"""Sends MADs of the caller's own making to the stand-in's simulator, and to nothing else.

Each line of input is a LID and a MAD in hexadecimal. Each line of output is its answer.
"""

import ctypes
import os
import sys


def main() -> None:
    stand_in = os.environ["LD_PRELOAD"]
    if not stand_in.endswith("libstand-in.so"):
        sys.exit("raw_mads.py talks only to the stand-in")
    library = ctypes.CDLL(stand_in)
    port = library.umad_open_port(b"mlx5_0", 1)
    header = library.umad_size()
    for line in sys.stdin:
        lid, request = line.split()
        buffer = ctypes.create_string_buffer(bytes(header) + bytes.fromhex(request))
        library.umad_set_addr(buffer, int(lid), 1, 0, 0)
        library.umad_send(port, 0, buffer, 256, 100, 0)
        library.umad_recv(port, buffer, ctypes.byref(ctypes.c_int(256)), 0)
        print(buffer.raw[header : header + 256].hex())


if __name__ == "__main__":
    main()
