"""Finds keys that are known by their own shape."""

import re
from collections.abc import Iterator

from runner.privacy.leaks.base import KEY, WORD_START, Finder, Leak, end_of_wrapped, is_random

# This maps how keys begin to what follows. Each asks for enough that no name of a task or function fits.
_SHAPES = {
    "hf_ gsk_ csk_ csk- ghp_ gho_ ghu_ ghs_ ghr_ r8_ fw_ dtn_ xai- pplx- npm_ e2b_ whsec_ shpat_ dop_v1_ "
    "sbp_ lin_api_ ntn_ api_org_ rpa_ tvly- tvly-dev- tvly-prod- lsv2_pt_ lsv2_sk_ hf_oauth_": (
        r"[A-Za-z0-9]{20}\w*"
    ),
    "sk-ant- sk-or- sk-proj- sk-svcacct- sk-admin- sk-lf- sk_live_ sk_test_ rk_live_ rk_test_": r"[\w-]{16,}",
    "github_pat_ tgp_v1_ wandb_v1_ nvapi- glpat- glrt- dckr_pat_ pcsk_ GOCSPX- jina_": (
        r"(?=[\w-]*[A-Z\d])[\w-]{20,}"
    ),
    "xoxa- xoxb- xoxp- xoxr- xoxs- xapp-": r"(?=[\w-]*\d)[\w-]{20,}",
    "sk-": r"[A-Za-z0-9]{20}[\w-]*|(?=[\w-]*[A-Z])(?![a-z]{4,}[-_][a-z]{3,}[-_])[\w-]{20,}",
    "sk_ fc- dapi": r"[0-9a-f]{32,}",
    "AIza pypi-AgE AGE-SECRET-KEY-1 ATATT3": r"[\w=-]{30,}",
    "ABSK": r"[A-Za-z0-9+/]{100,}=*",
    "AKIA ASIA": r"[A-Z0-9]{16}(?![A-Za-z0-9])",
    "ya29. hvs.": r"[\w.-]{30,}",
    "SG.": r"[\w-]{16,32}\.[\w-]{30,}",
    "eyJ": r"[\w-]{10,2000}+\.eyJ[\w-]{10,}\.[\w-]{10,}",
    "hooks.slack.com/services/ discord.com/api/webhooks/": r"[\w/-]{30,}",
}
_RESTS = {start: re.compile(rest, re.ASCII) for starts, rest in _SHAPES.items() for start in starts.split()}
_STARTS = sorted(_RESTS, key=len, reverse=True)
_START = re.compile(f"{WORD_START}(?:{'|'.join(map(re.escape, _STARTS))})")
_LETTERS = re.compile(r"[\w.+/=-]{0,8000}", re.ASCII)
_BREAK = re.compile(r" ?\r{0,2}\n|(?:\\r)?\\n")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr])*[\w-]+: [^\n\\]*)*"
    r"(?:(?:(?!-----).){40,20000}?-----END [A-Z ]*-----(?#whole)"
    r"|[A-Za-z0-9+/=\s\\]+-----END [A-Z ]*-----"
    r"|(?:(?:\s|\\+[nr])*[A-Za-z0-9+/=]{20,})+(?#cut short))",
    re.DOTALL,
)


def _prefixed(text: str, start: int, _: int) -> Iterator[Leak]:
    if not ((prefix := _START.match(text, start)) and (letters := _LETTERS.match(text, prefix.end()))):
        return
    if len(letters[0]) > 100 and not is_random(letters[0][:100]):
        return
    stop = end_of_wrapped(text, letters.end())
    whole = _BREAK.sub("", text[prefix.end() : stop])
    if (rest := _RESTS[prefix[0]].match(whole)) and is_random(rest[0]):
        is_on_one_line = prefix.end() + rest.end() < letters.end()
        yield Leak(start, prefix.end() + rest.end() if is_on_one_line else stop, KEY)


def _private_key(text: str, start: int, _: int) -> Iterator[Leak]:
    """Code that only names the first and last lines of one holds no key."""
    if found := _PRIVATE_KEY.match(text, start):
        body = found[0].split("-----")[2]
        if re.search(r"[A-Za-z0-9+/]{20}", body) or re.fullmatch(r"\s+[A-Za-z0-9+/=]+\s+", body):
            yield Leak(start, found.end(), KEY)


FINDERS = (
    Finder("|".join(map(re.escape, _STARTS)), _prefixed),
    Finder("-----BEGIN ", _private_key),
)
