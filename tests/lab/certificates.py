"""A certificate authority that lives as long as one lab, for agents that insist on HTTPS."""

import ssl
import subprocess

from .sandbox import system_program

NEW_KEY = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2".split()
AUTHORITY = "-subj /CN=lab -keyout authority.key -out authority.pem".split()
SERVER = (
    "-subj /CN=127.0.0.1 -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key "
    "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
).split()


def issue(folder):
    """Returns the authority's certificate, and a context that serves loopback under it."""
    for options in (AUTHORITY, SERVER):
        subprocess.run(
            [system_program("openssl"), *NEW_KEY, *options], cwd=folder, check=True, capture_output=True
        )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return folder / "authority.pem", context
