"""The address at which another device can reach this app. Finding it sends nothing anywhere."""

import os
import socket
from collections.abc import Callable, Iterable
from ipaddress import IPv4Address, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

PUBLIC_URL = "CTXVIZ_PUBLIC_URL"

# How the interfaces of containers, virtual machines and VPNs begin. No phone is on their networks.
_VIRTUAL = (
    *("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "lxc", "lxd"),
    *("podman", "cni", "tun", "utun", "tap", "wg", "tailscale", "zt"),
)

Interfaces = Callable[[], Iterable[tuple[str, str]]]


class Address(NamedTuple):
    url: str
    reachable: bool = True  # from another device
    note: str = ""


def own_interfaces() -> list[tuple[str, str]]:
    """The name and IPv4 address of each interface that is up."""
    import psutil  # only sharing from localhost needs it

    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    held = ((name, each) for name, addresses in psutil.net_if_addrs().items() for each in addresses)
    return [(name, each.address) for name, each in held if name in up and each.family == socket.AF_INET]


def for_others(opened_at: str, bound_to: str | None, interfaces: Interfaces = own_interfaces) -> Address:
    """`opened_at` is the app's address in the visitor's browser, and `bound_to` is the server's setting."""
    if public := os.environ.get(PUBLIC_URL, "").strip():
        if public.lower().startswith(("http://", "https://")) and not {"?", "#"} & set(public):
            return Address(public.rstrip("/") + "/")
        remedy = "Set it to the app's plain address, such as https://ctxviz.example.org."
        return Address(opened_at, False, f"{PUBLIC_URL} is not a web address. {remedy}")
    page = urlsplit(opened_at)
    if not (_is_loopback(page.hostname or "") or page.hostname in ("0.0.0.0", "::")):
        return Address(opened_at)
    if _is_loopback(bound_to or ""):
        remedy = f"Start it with --server.address 0.0.0.0, or set {PUBLIC_URL}."
        return Address(
            opened_at, False, f"Phones cannot reach this server: it listens on loopback only. {remedy}"
        )
    if (own := _on_local_network(interfaces())) is None:
        remedy = f"Join the room's wifi, or set {PUBLIC_URL}."
        return Address(opened_at, False, f"This computer has no address on a local network. {remedy}")
    host = f"{own}:{page.port}" if page.port else str(own)
    return Address(
        page._replace(netloc=host).geturl(), True, "It opens on the same network as this computer."
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _on_local_network(interfaces: Iterable[tuple[str, str]]) -> IPv4Address | None:
    real = (IPv4Address(address) for name, address in interfaces if not name.lower().startswith(_VIRTUAL))
    usable = [address for address in real if not (address.is_loopback or address.is_link_local)]
    return min(usable, key=lambda address: not address.is_private, default=None)
