"""Finds home folders, and hosts on private networks."""

import ipaddress
import re
from collections.abc import Iterator

from runner.privacy.leaks.base import ADDRESS, HOME, HOST, WORD_START, Finder, Leak

_SLASH = r"(?:\\*/|\\+)"
_DISKS = r"mnt|nfs\w*|net|gpfs\w*|lustre|scratch|afs|data\d*|cluster|global|export|storage|shared?|fsx|efs"
_PROJECTS = (
    r"app|apps|src|api|v\d|static|assets|pages|workspace|testbed|repo|code|www|html|lib|templates|views"
)
_FOLDERS = rf"(?:{_SLASH}(?!(?:{_PROJECTS})\b)[\w.$-]+){{0,4}}"
_PATH_START = rf"(?:{WORD_START}(?<![.}})\]>/\\:])|(?<=file://)|(?<=:)(?!//)|(?<=\s-[ILv]))"
_ROOT = re.compile(
    rf"(?:{_PATH_START}(?:{_FOLDERS}{_SLASH}(?:home\d{{0,2}}|homes|Users)|/(?:{_DISKS}){_FOLDERS}/(?:users?|u)"
    rf"|(?:/mnt/[a-z]/|[A-Za-z]:{_SLASH})(?i:users|documents and settings))"
    rf"|(?:(?<![\w:/])(?:\.\.?/)+|sqlite:/+|unix:/+|(?<![:/])//)home|wsl[\w.$]*{_SLASH}[\w.-]+{_SLASH}home){_SLASH}$"
)
_USER = re.compile(r"[A-Z][\w.-]*(?: [A-Z][\w.-]*){1,2}(?=[\\/])|[\w][\w.@-]*(?<![.-])")
_NOBODY = re.compile(
    r"(?i).*\.(html?|php|aspx?|[jt]sx?|css|py|md|txt|json|ya?ml|png|jpe?g|svg|vue|sh|log|csv|xml|rb|go)"
    r"|Shared|Public|Default|linuxbrew|index|about|dashboard|login|profile|settings|\d+"
)

_NETWORKS = tuple(
    map(ipaddress.ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"))
)
_IP = re.compile(rf"{WORD_START}(?<!\d\.)(?:\d+(?:\.\d+){{3}}|f[cd][\da-f]{{2}}:[\da-f:]+)(?!\w|\.\w)")
_IN_URL = re.compile(r"://(?:[^\s/]*@)?\[?$")
_VERSION = re.compile(r"(?i)(?:[=<>~!]=|\w-|(?:version|release|curand|nvidia|cuda)[\w-]*\W*)$")
_HOST = re.compile(r"(?:\\[nrt]|\[[\d;]*m)?((?:[A-Za-z0-9-]+\.)+[a-z]+)$")
_BEFORE_HOST = re.compile(
    r"""(?i)(?:\w@|(?:host|hostname|server)["']?(?:=|: ?| = (?=["']))["']?|(?:ssh|ping|curl) )$"""
)


def _home(text: str, start: int, end: int) -> Iterator[Leak]:
    user = _USER.match(text, end)
    if user and not _NOBODY.fullmatch(user[0]) and _ROOT.search(text, max(0, start - 120), end):
        yield Leak(end, user.end(), HOME)


def _flattened_home(text: str, _: int, end: int) -> Iterator[Leak]:
    """Claude Code names a project's folder after its path, with dashes for slashes."""
    if user := re.match(r"\w+", text[end : end + 100]):
        yield Leak(end, end + user.end(), HOME)


def _ip_address(text: str, start: int, _: int) -> Iterator[Leak]:
    if not (found := _IP.match(text, start)):
        return
    try:
        address = ipaddress.ip_address(found[0])
    except ValueError:
        return
    if any(address in network for network in _NETWORKS):
        before = text[max(0, start - 100) : start].rpartition("\n")[2]
        if _IN_URL.search(before):
            yield Leak(start, found.end(), HOST)
        elif not (found[0].endswith((".0", "::")) or _VERSION.search(before)):
            yield Leak(start, found.end(), ADDRESS)


def _host_name(text: str, start: int, end: int) -> Iterator[Leak]:
    """Outside a URL, `db.internal` may be an attribute, and `settings.local` a file."""
    after = text[end : end + 4]
    found = _HOST.search(text, max(0, start - 200), end)
    if not found or re.match(r"[\w(-]|\.\w", after) or found[1] == "host.docker.internal":
        return
    before, host = text[max(0, found.start(1) - 100) : found.start(1)], found[1]
    is_plain = host.endswith((".ts.net", ".cluster.local", ".home.arpa")) or re.match(r":\d\d", after)
    is_numbered = re.search(r"-|\d\.", host) and not host.endswith(".local")
    if _IN_URL.search(before):
        yield Leak(found.start(1), end, HOST)
    elif is_plain or is_numbered or (_BEFORE_HOST.search(before) and not host.startswith("self.")):
        yield Leak(found.start(1), end, ADDRESS)


FINDERS = (
    Finder(r"(?:home\d{0,2}|homes|(?i:users?|and settings)|/u)(?:\\*/|\\+)", _home),
    Finder(r"projects/(?:[A-Z]-)?-(?:home|Users)-", _flattened_home),
    Finder(r"(?:10\.\d+|192\.168|172\.\d+|100\.\d+)\.\d+\.\d|f[cd][\da-f]{2}:[\da-f]*:", _ip_address),
    Finder(r"\.(?:internal|intranet|localdomain|local|lan|corp|ts\.net|home\.arpa)", _host_name),
)
