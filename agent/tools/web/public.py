"""The rule that keeps `read_page` off this computer and its private network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_INTERNET_V6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python calls these global: protocol assignments (before 3.11.10), and Azure's host service.
_INTERNAL_V4 = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # Some IPv6 addresses are an IPv4 address in a wrapper.
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        return ip.is_global and ip in _INTERNET_V6
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _INTERNAL_V4)


def may_connect(host: str, port: int, addresses: Iterable[str], allow_hosts: Iterable[str]) -> bool:
    """A host must be allowed by name, or have none but public addresses."""
    names = {host, host.strip("[]"), f"{host}:{port}"}
    allowed = {entry.split("://")[-1].rstrip("/") for entry in allow_hosts}
    return bool(names & allowed) or all(map(is_public, addresses))
