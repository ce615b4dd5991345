"""Finds secrets that are known by what comes before them: a name, a flag, a header or a user."""

import re
import string
from collections.abc import Iterator

from runner.privacy.leaks.base import KEY, PASSWORD, REDACTED, Finder, Leak, end_of_wrapped, is_random
from runner.privacy.leaks.names import VARIANTS, is_placeholder, kind_of_value, secrecy

_COLOUR = r"(?:\x1b\[[\d;]*[mK])*"
_ENDING = (
    r"(?i:keys?|key[-_](?:id|base|data)|token|secrets?|pass(?:words?|wd|phrase|code)?|pwd|_pw|_pat|auth|jwt"
    r"|authorization|credentials?|creds|sig|signature)"
    rf"(?:_(?i:{VARIANTS}))?(?:_?\d+)?"
)
_NAME = re.compile(r"(?:\\[nrt]|\[[\d;]*[mK]|%[0-9A-F]{2})?([\w.-]+)$", re.ASCII)
_IN_A_NAME = f"{string.ascii_letters}{string.digits}_.-\\[;%"
"""These are all the characters that `_NAME` can match."""
_BETWEEN = re.compile(
    rf"""{_COLOUR}(?:\\*["'`])?(?:\]|\*\*)?{_COLOUR}(?P<sign>"""
    r"""(?:: ?(?:str|string|String) ?)?[ \t]*(?:=>|:=|=(?!=)|:(?!:)|%3D)(?:\*\* )?[ \t]*"""
    r"""|\s+value: +|(?<=["']), ?(?:\\*"value\\*": ?)?(?=\\*["'])|>| is:? |[ \t]+(?:\\\n\s*)?)"""
    rf"""{_COLOUR}(?:[bru]?(?P<quote>\\*["'`]))?(?P<scheme>(?i:bearer|basic|token) )?"""
)
_IN_A_QUERY = {"token": "?token", "key": "token"}
_BARE = re.compile(r"""(?:(?!\\[nrt"'])[^\s"'`\x00\x1b]){1,8000}""")
_CODE = re.compile(
    r"[-*&!@]*[A-Za-z_][\w.]*(?:[(\[<{].*|(?:\?\.|->|::).*|\.[A-Za-z_]+(?:\W*|[),].*))|[(\[{<|/\\].*"
)
_EXPRESSION = re.compile(
    r"[a-z_.]+[(\[].*|[A-Za-z_.]+\(\W*|[a-z_]{2,}(?:\.[a-z_]+)*\.(?:[a-z_]+|[A-Z_]+)|[(\[{<|\\].*"
)
"""In a program, `API_KEY=` may be followed by code such as `os.getenv(` or `settings.API_KEY`."""
_PROSE = re.compile(
    r"(?i).*(ed|ing|ly|ion|ble|ent|ect|lid)|.*(pass|secret|token|key|auth|cred|hash|cert|str|byte|bool|char).*"
)


def _named(text: str, start: int, end: int) -> Iterator[Leak]:
    """`start` and `end` enclose the name's last word and one more character."""
    if not (between := _BETWEEN.match(text, end - 1)):
        return
    earliest = max(0, start - 60)
    name = _NAME.search(text, earliest + len(text[earliest : end - 1].rstrip(_IN_A_NAME)), end - 1)
    if not name or (name[1].lower() not in _IN_A_QUERY and not secrecy(name[1])):
        return
    before = text[max(0, name.start(1) - 40) : name.start(1)].rpartition("\n")[2]
    is_query = before.endswith(("?", "&", "&amp;"))
    is_api_key = name[1].lower() == "key" and before.lower().endswith("api ")
    called = "api_key" if is_api_key else _IN_A_QUERY.get(name[1], name[1]) if is_query else name[1]
    sign, quote, first = between["sign"], between["quote"], between.end()
    if not secrecy(called) or text.startswith(REDACTED, first):
        return
    value = _quoted(text, first, quote) if quote else _bare(text, first, is_query)
    is_flag = called.startswith("-")
    if not _assigns(sign, is_flag, before, KEY, value):
        return  # Most names stand in prose, where not even a key would count.
    last = end_of_wrapped(text, first + len(value))
    if (kind := kind_of_value(called, re.sub(r" ?\r*\n", "", text[first:last]))) != KEY:
        kind, last = kind_of_value(called, value), first + len(value)
    if not kind or not _assigns(sign, is_flag, before, kind, value):
        return
    is_shell = sign == "=" and (called.isupper() or is_flag or is_query)
    is_enclosed = quote or sign == ">" or between["scheme"]
    if is_enclosed or _is_literal(value, kind, is_shell, sign, text[last : last + 1]):
        yield Leak(first, last, kind)


def _quoted(text: str, first: int, quote: str) -> str:
    """Returns nothing if the quote closes a text that holds the name, as in `input("Password: ")`."""
    if re.match(r"[+;]\s|\+[\w.]+[+)]|[\s,)]|\.\w+\(", text[first : first + 20]):
        return ""
    found = re.compile(rf"((?:[^\n\\]|\\.){{0,8000}}?){re.escape(quote)}").match(text, first)
    word = _bare(text, first, False)
    is_key = len(word) >= 20 and is_random(word)
    return found[1] if found and not (is_key and " " in found[1]) else word


def _bare(text: str, first: int, is_query: bool) -> str:
    value = found[0] if (found := _BARE.match(text, first)) else ""
    ending = r"[&#)<>]" if is_query else r"[;&,](?=[\w ]+=)|(?<=[\w-]{20})[;,]|&&|</"
    return re.split(ending, value)[0].rstrip(".,;:)]}\\")


def _assigns(sign: str, is_flag: bool, before: str, kind: str, value: str) -> bool:
    """A space, a comma or "is" also follows a name in prose and in lists of names."""
    if sign == ">":
        return before.endswith("<")
    if is_flag or "value" in sign or re.search("[=:%]", sign):
        return True
    if sign.startswith(","):
        return kind == KEY
    return bool(re.search(r"\d", value)) and (kind == KEY or "is" in sign or "login " in before)


def _is_literal(value: str, kind: str, is_shell: bool, sign: str, after: str) -> bool:
    """Without quotes, a value may be code or prose: `token=self.token`, `password: required`."""
    if kind == KEY and len(value) >= 20 and re.fullmatch(r"[\w+/=-]+|.*[A-Za-z\d]{20}[\w.=-]*", value):
        return bool(re.search(r"\d", value)) or not re.search(r"[a-z]_[a-z]", value)
    if (_EXPRESSION if is_shell else _CODE).fullmatch(value):
        return False
    if is_shell:
        return after not in (",", ")") or kind == KEY
    if not re.fullmatch(r"[A-Za-z_]+\d?", value):
        return bool(re.search(r"[A-Za-z\d]", value)) and len(value) >= 6
    if after in (",", ")", ":") or "_" in value:
        return False
    if kind == KEY and not _PROSE.fullmatch(value):
        return True
    if value[-1].isdigit():
        return len(value) >= 6 and not _PROSE.fullmatch(value[:-1])
    is_alone = sign == "=" or ("=" not in sign and after in ("", "\n", "\r") and len(value) >= 8)
    return is_alone and (value.islower() or after == ";") and not _PROSE.fullmatch(value)


def _after(sign: str, value: str) -> Finder:
    """Makes a finder for a secret that follows `sign`. The secret is the group in `value`."""
    pattern = re.compile(value)

    def inspect(text: str, _: int, end: int) -> Iterator[Leak]:
        if (found := pattern.match(text, end)) and REDACTED not in found[1]:
            secret = found[1].rpartition(":")[2]
            if not is_placeholder(secret):
                is_key = is_random(secret)
                last = end_of_wrapped(text, found.end(1)) if is_key else found.end(1)
                yield Leak(found.start(1), last, KEY if is_key or sign == "://" else PASSWORD)

    return Finder(sign, inspect)


FINDERS = (
    Finder(
        rf"(?:(?:TOKEN|SECRET|PASSWORD|API_?KEY)_[A-Z_\d]+|{_ENDING})" + r"""[=:"'`\\\]>*%\x1b \t\n]""",
        _named,
    ),
    _after("://", r"""([^\s/:@"']{0,100}:[^\s/"']{1,200}|[\w-]{20,200})@"""),
    _after("[Bb]earer ", r"(?=[\w.~+/=-]*\d)([\w.~+/=-]{20,})"),
    _after("(?i:authorization): Basic ", r"([A-Za-z0-9+/]{8,}=*)"),
    _after(
        "(?i:cookie): ", r"""(?=[^\n"']{0,500}=[\w%.-]{12})([\w.-]+=[^\s"';\\]*(?:; ?[\w.-]+=[^\s"';\\]*)*)"""
    ),
    _after("curl ", r"""(?:[^\n|]|(?<=\\)\n){0,300}?(?<= )(?:-u ?|--user[ =])["']?[^\s:"']*:([^\s"']+)"""),
    _after("(?:mysql|mysqldump|mysqladmin|mariadb) ", r"""[^\n|;&]{0,200}?(?<= )-p["']?([^\s"']{3,})"""),
    _after("(?:sshpass|docker login) ", r"""[^\n|;&]{0,200}?(?<= )-p ?["']?([^\s"']{3,})"""),
    _after("redis-cli ", r"""[^\n|;&]{0,200}?(?<= )-a ["']?([^\s"']{3,})"""),
    _after("wandb login ", r"(?:--\w+ )*([\w-]{32,})"),
    _after("(?:IDENTIFIED BY|PASSWORD) '", r"([^\n']{3,200})'"),
)
