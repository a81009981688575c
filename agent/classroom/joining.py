"""The address at which students join, and what the teacher's terminal says about it."""

import io
import socket

import segno

from agent.classroom.keys import Keys, plain
from agent.settings import Settings

SHORT_CODE = 6
# Interfaces of containers, virtual machines and VPNs, which a classroom cannot reach.
VIRTUAL = ("docker", "br-", "bridge", "veth", "vir", "vm", "vbox", "tun", "utun", "tail", "wg")


def join_address(settings: Settings, host: str, port: int, https: bool, path: str) -> str:
    """`host`, `port` and `path` are where the server listens."""
    if settings.public_url:
        return settings.public_url.rstrip("/")
    host = _own_address() if host in ("", "0.0.0.0", "::") else host
    host = f"[{host}]" if ":" in host else host
    return f"{'https' if https else 'http'}://{host}:{port}/{path.strip('/')}".rstrip("/")


def invitation_link(address: str, keys: Keys) -> str:
    return f"{address}/?join={keys.invitation}"


def announcement(address: str, keys: Keys, settings: Settings) -> str:
    picture = io.StringIO()
    segno.make_qr(invitation_link(address, keys)).terminal(picture, compact=True, border=2)
    secret = "as in WORKINGS_TEACHER_SECRET" if settings.teacher_secret else keys.teacher_secret
    lines = [
        "",
        "For you alone. That page has the address and the code, for the projector.",
        f"  Teacher's page:   {address}/teacher",
        f"  Teacher's secret: {secret}",
        "",
        "For your students",
        f"  Join at:    {address}",
        f"  Class code: {keys.code}",
        "",
        picture.getvalue(),
    ]
    if len(plain(keys.code)) < SHORT_CODE:
        lines.append("So short a code can be guessed. Choose a longer WORKINGS_CLASS_CODE.")
    return "\n".join(lines)


def _own_address() -> str:
    """This computer's address on its network, read from its interfaces: nothing is sent."""
    import psutil

    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(VIRTUAL), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up
        and entry.family == socket.AF_INET
        and not entry.address.startswith(("127.", "169.254."))
    ]
    return min(found, key=lambda each: each[0])[1] if found else "127.0.0.1"
