"""Process 1 of a sandbox. Hands out the model's socket and the namespaces, then lives until told to stop."""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def hold(channel, namespaces):
    listener = socket.socket()
    fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    listener.bind(("127.0.0.1", 18080))  # fixed, so that a home's configuration holds in the next sandbox
    listener.listen(64)

    # X servers in different sandboxes pick the same display number, and so the same socket file.
    displays = Path("/tmp/.X11-unix")
    if not displays.exists():
        displays.mkdir(exist_ok=True)
        displays.chmod(0o1777)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=1777", "tmpfs", displays], check=True)

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans are reaped, as by any init
    handles = [os.open(f"/proc/self/ns/{name}", os.O_RDONLY) for name in namespaces]
    socket.send_fds(channel, [b"ready"], [listener.fileno(), *handles])
    channel.recv(1)  # returns when the owner closes its end, or dies; the kernel then ends the rest


if __name__ == "__main__":
    hold(socket.socket(fileno=0), sys.argv[1:])
