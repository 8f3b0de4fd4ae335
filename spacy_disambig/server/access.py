"""Who may use the server. It imports no web library, so bad options are refused before any is loaded."""

import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

from spacy_disambig.errors import DisambigError
from spacy_disambig.service.refusals import Refusal

TOKEN_VARIABLE = "SPACY_DISAMBIG_TOKEN"

_SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d+)?")
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST.pattern}")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


@dataclass(frozen=True, slots=True)
class Access:
    token: str | None = None
    hosts: frozenset[str] = frozenset({"localhost"})
    origins: frozenset[str] = frozenset()
    is_local: bool = True

    @classmethod
    def of(
        cls,
        address: str = "127.0.0.1",
        token: str | None = None,
        hosts: Iterable[str] = (),
        origins: Iterable[str] = (),
    ) -> "Access":
        """Check the options of `serve`."""
        number = _as_number(address)
        is_local = number.is_loopback if number else address.lower() == "localhost"
        if token is None and not is_local:
            raise DisambigError(
                f"--host {address}: other machines could reach it and change the world, so it needs a token. "
                f"Set {TOKEN_VARIABLE} to a long random text, or pass --token."
            )
        if token is not None and not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
            raise DisambigError(f"--token: use at least {_SHORTEST_TOKEN} ASCII characters, with no spaces.")
        names = {"localhost", address.lower(), *map(_read_host, hosts)}
        return cls(token, frozenset(names), frozenset(map(_read_origin, origins)), is_local)

    def check_host(self, host: str) -> None:
        """Any web page can point a name of its own at this machine. It can't do that with a number."""
        name = _name_in(host)
        if name in self.hosts or ((number := _as_number(name)) and (number.is_loopback or not self.is_local)):
            return
        raise Refusal("Host", "not a name of this server. To add one, start it with --allow-host.", "forbidden")

    def check_origin(self, origin: str | None, host: str) -> None:
        """A browser sends some requests without asking first, so leaving out the CORS headers is not enough."""
        if origin is not None and origin not in self.origins and origin not in (f"http://{host}", f"https://{host}"):
            advice = "To let it in, start the server with --allow-origin."
            raise Refusal("Origin", f'a page from "{origin}" may not use this server. {advice}', "forbidden")

    def check_token(self, authorization: str) -> None:
        if self.token is not None:
            scheme, _, given = authorization.partition(" ")
            if not (scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode())):
                raise Refusal("Authorization", 'send "Bearer " and the server\'s token.', "no_token")


def _as_number(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _name_in(host: str) -> str:
    found = _HOST.fullmatch(host.lower())
    return (found[1] or found[2]).removesuffix(".") if found else "?"


def _read_host(host: str) -> str:
    if not _HOST.fullmatch(host.lower()):
        raise DisambigError(f"--allow-host {host}: give one name, as in game.example.com.")
    return _name_in(host)


def _read_origin(given: str) -> str:
    """Returns the origin as a browser sends it."""
    origin = given.lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise DisambigError(f"--allow-origin {given}: give one origin, with no path, as in http://localhost:5173.")
    return _DEFAULT_PORT.sub(r"\1\2", origin)
