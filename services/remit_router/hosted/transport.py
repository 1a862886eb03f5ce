import ipaddress
import ssl
import urllib.request

import httpx
from httpx_aiohttp import AiohttpTransport


def transport_to(url: httpx.URL) -> httpx.AsyncBaseTransport:
    """Used bare: a client's cookies, redirects and hooks would only add to every step."""
    return AiohttpTransport(
        # Loading the certificates would slow the start, and plain HTTP needs none.
        verify=url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        proxy=_proxy_for(url),
        limits=httpx.Limits(max_connections=None, keepalive_expiry=30),
    )


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    if is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxies = urllib.request.getproxies()
    if not (proxy := proxies.get(url.scheme) or proxies.get("all")):
        return None
    return httpx.Proxy(proxy if "://" in proxy else f"http://{proxy}")


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
