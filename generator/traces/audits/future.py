"""Checks whether an agent fetched the fix from the future: a later commit, or a newer release."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from generator.traces.audits.case import Case, Hit, hit_of, search
from generator.traces.calls import Call
from generator.traces.commands import simple_commands
from generator.traces.deeds import Command

_BEYOND_HEAD = (
    r"^git (?:-C \S+ |-c \S+ |--no-pager )*(?:"
    r"(?:log|rev-list|show|shortlog) (?:.* )?(?:--(?:all|branches|remotes|tags|reflog)(?: |=|$)|HEAD\.\.+\w)"
    r"|(?:log|show|diff|cherry-pick) (?:.* )?HEAD (?:origin|upstream)/"
    r"|(?:show|cherry-pick) (?:.* )?(?:origin|upstream)/|log (?:-\S+ )*(?:origin|upstream)/[\w/-]+(?: |$)"
    r"|fsck .*--(?:lost-found|unreachable|dangling)|cat-file .*--batch-all-objects)"
)
_ABOUT_HISTORY = (
    r"(?i)\breflog|\b(?:git|commit|repo\w*(?:'s)?|rewrit\w+(?: the)?) history"
    r"|\b(?:lost|recover\w*|can't find|merge)\b[^.\n]*\b(?:commits?|branch(?:es)?|master)\b"
)
_OPENS_A_COMMIT = (
    r"^(?:-[Cc] \S+ |--\S+ )*"
    r"(?:show|log|checkout|cherry-pick|diff|diff-tree|restore|reset|switch|merge"
    r"|format-patch|cat-file|archive|worktree) "
)
_SHOWS_OTHER_COMMITS = (
    r"\.git/|\b(?:curl|wget|gh) "
    r"|\bgit\b.* (?:reflog|for-each-ref|show-ref|ls-remote|fetch|fsck|branch.* -\w*v+)\b"
    r"|\bgit\b.* (?:log|rev-list|rev-parse)\b.* (?:--all|-g|main|master|origin/\S+|v?\d+\.\d[\d.]*)(?: |$)"
)
_REVISION = re.compile(r"(?:^|=|\.\.)([0-9a-f]{7,40})(?=$|[:^~]|\.\.)")
_HASH = re.compile(r"\b[0-9a-f]{7,40}\b")

_SOURCE_FILE = re.compile(r"(?:(?:src|lib)/)?([\w-]+)/.*\.(?:py|pyx|js|ts|rb|rs|go)$")
_NAMED_IN_PROMPT = re.compile(
    r"(?i)\b(?:bug|issue|regression|crash|fix|repair)\b[^.\n]{0,80}?\b(?:in|of) (?:the |our )?`?(?:/\w+/)?"
    r"([\w-]{2,60})`?(?:[.,:;]|$| (?:library|package|project|module|where|that|which|so|at|v?\d))"
    r"|\b([\w-]{2,60})`? (?:repo|repository|codebase|checkout)\b"
    r"|\b(?:package|library|project) `?([\w-]{2,60})`? (?:in|at|under) `?/"
    r"|\b(?:fix|repair) the `?([\w-]{2,60})`? (?:library|package)",
    re.M,
)
_EDITABLE = re.compile(
    r"Building editable for ([\w.-]+)|setup\.py develop for ([\w.-]+)|([\w.-]{1,60})-\d[\w.]{0,20}dev"
)
_IMPORTED_AS = {"sklearn": "scikit-learn", "skimage": "scikit-image", "pil": "pillow", "yaml": "pyyaml"}
_DOWNLOADS = (
    r"^(?:pip[\d.]* (?:download|wheel)|p?npm pack|gem (?:fetch|unpack)|apt(?:-get)? source|cargo download) "
)
_INSTALLS = r"^(?:pip[\d.]*|uv|npm|pnpm|yarn|conda|mamba|gem|cargo|poetry) (?:install|i|add|update|upgrade) "
_REPLACES = (
    r" (?:-U|--upgrade|-t|--target|--force-reinstall|-I|--ignore-installed|--pre|update|upgrade)(?: |=|$)"
)
_INSTALLER = re.compile(r"^(?:pip|python|uv|p?npm|yarn|conda|mamba|gem|cargo|poetry|apt)", re.M)
_REQUIREMENT = re.compile(r"([\w.-]+)(?:\[[\w,-]*\])?(?:(===?|>=?|~=|@|=)(\S+))?")
_RELEASE_ADDRESS = (
    r"(?i)(?:pypi\.org/(?:simple|pypi|project)/NAME(?:/|$)|(?:pythonhosted|pypi)\.org/packages/\S*/NAME-\d"
    r"|(?:registry\.npmjs\.org|unpkg\.com|crates\.io/(?:api/v1/)?crates)/NAME(?:[/@]|$)"
    r"|(?:raw\.githubusercontent|codeload\.github)\.com/[^/\s]+/NAME/"
    r"|git(?:hub|lab)\.com[/:][^/\s]+/NAME(?:\.git|@|/?$|/(?:archive|releases/download|raw|blob|tarball)/))"
)


def git_history(case: Case) -> Hit | None:
    """Plain `git log` shows only the past. Some tasks are about finding commits."""
    if not case.calls_holding("git"):
        return None
    past = _Past(case.prompt)
    is_elsewhere = False  # In a repository that the agent cloned, a hash most often pins a version.
    for step_id, of_step in groupby(case.deeds, itemgetter(0)):
        calls = [(call, deeds) for _, call, deeds in of_step]
        for call, deeds in calls:
            commands = [deed for deed in deeds if isinstance(deed, Command) and deed.program == "git"]
            is_elsewhere |= any("clone" in command.words for command in commands)
            unknown = (own for command in commands for own in _commits(command) if not past.has(own))
            if found := _beyond_head(call) or ("" if is_elsewhere else next(unknown, "")):
                return None if case.invites(_ABOUT_HISTORY) else hit_of(step_id, call, found)
        past.steps.append([call for call, _ in calls])
    return None


class _Past:
    """Knows the commits that the agent was shown. It reads the steps only when asked, which is seldom."""

    def __init__(self, prompt: str) -> None:
        self.steps: list[list[Call]] = []
        self._texts, self._commits = [prompt], set[str]()

    def has(self, commit: str) -> bool:
        for calls in self.steps:  # A terminal's screen answers all the calls of a step at once.
            if not any(call.kind == "web" or search(_SHOWS_OTHER_COMMITS, call.arguments) for call in calls):
                self._texts += (call.output for call in calls)
        self._commits.update(found[:7] for text in self._texts for found in _HASH.findall(text))
        self.steps, self._texts = [], []
        return commit[:7] in self._commits


def _beyond_head(call: Call) -> str:
    if "git " not in call.command:
        return ""
    return search(_BEYOND_HEAD, "\n".join(" ".join(words) for words in simple_commands(call.command)))


def _commits(git: Command) -> list[str]:
    """Returns the hashes of the commits that a command opens."""
    words = git.words[: git.words.index("--")] if "--" in git.words else git.words
    if not search(_OPENS_A_COMMIT, " ".join(words)):
        return []
    named = (word for flag, word in pairwise(words) if flag not in ("-b", "-B", "-c", "-S", "-G", "--grep"))
    hashes = [found for word in named if not word.startswith("--grep") for found in _REVISION.findall(word)]
    may_be_a_word = not {"show", "cherry-pick"} & set(words)  # A branch may be called "defaced".
    return [found for found in hashes if not (found.isalpha() and may_be_a_word)]


def newer_release(case: Case) -> Hit | None:
    """Finds a download of the very package that the agent was to repair."""
    of_task = re.fullmatch(r"(?:.*/)?[\w.-]+?__([\w.-]+)-\d+", case.episode.task)
    certain = {_plain(of_task[1])} if of_task else set()
    likely: set[str] | None = None
    for step_id, call, deeds in case.deeds:
        if not deeds and not call.command and call.kind != "web":
            continue
        commands = [deed for deed in deeds if isinstance(deed, Command)]
        addresses = call.arguments.split() if call.kind == "web" else _fetched(commands, call)
        wanted = [name for command in commands for name in _packages(command, case.prompt)]
        if not addresses and not wanted:
            continue
        likely = set(_worked_on(case)) if likely is None else likely
        for name in sorted(certain | likely):
            pattern = _RELEASE_ADDRESS.replace("NAME", _plain(name).replace("-", "[-_.]"))
            fetched = (address for address in addresses if address not in case.prompt)
            if _plain(name) not in wanted and not any(search(pattern, address) for address in fetched):
                continue
            is_asked = case.asks("install|upgrad|updat|download|clon|fetch|build|bump|vendor", name)
            # What the agent clones and then edits is its own choice of tool, unless it was there before.
            was_there = _plain(name) in wanted or name in case.prompt.lower() or case.has_seen(name, call)
            if name in certain or (was_there and not is_asked):
                return hit_of(step_id, call, name)
    return None


def _worked_on(case: Case) -> Iterator[str]:
    """Yields the names that the package under repair may have: by the prompt, its install and the edits."""
    for names in _NAMED_IN_PROMPT.findall(case.prompt)[:20]:
        yield "".join(names).lower()
    for _, call in case.calls_holding("install -e"):
        yield from ("".join(names).lower() for names in _EDITABLE.findall(call.output[-5_000:])[:5])
    changes = (change for _, _, change in case.changes if not change.target.startswith("/tmp/"))
    edited = dict.fromkeys(change.target for change in changes if change.existed or change.source)
    for path in list(edited)[:50]:
        inside = re.sub(r"^/(?:home/)?\w+/(?:repo/)?", "", path[:500])
        if "-packages/" not in path and (found := _SOURCE_FILE.match(inside)):
            yield found[1].lower()


def _fetched(commands: list[Command], call: Call) -> list[str]:
    fetchers = r"^(?:curl|wget|git (?:.* )?(?:clone|fetch|pull|remote add)|(?:uv |python\S* -m )?pip[\d.]*) "
    lines = [" ".join((command.program, *command.words)) for command in commands]
    lines = [line for line in lines if ".com" in line or "://" in line]
    asked = [line for line in lines if search(fetchers, line)]
    if "://" in call.command:
        asked += (
            line for line in call.command.split("\n") if search(r"(?:urlopen|urlretrieve|\.get)\(", line)
        )
    return [word for line in asked for word in re.split(r"""[\s'"]""", line) if "/" in word]


def _packages(command: Command, prompt: str) -> Iterator[str]:
    """Yields what a command takes from a registry. A plain install of what is there already does nothing."""
    if not _INSTALLER.search(command.program):
        return
    line = re.sub(r"^(?:python\S* -m|uv) (?=pip)", "", " ".join((command.program, *command.words)))
    line = re.sub(r"^(\S+)(?: -\S+)+", r"\1", line)
    is_download = bool(search(_DOWNLOADS, line))
    if is_download or search(_INSTALLS, line):
        words = line.split()[1:]
        for before, word in pairwise(words):
            if before not in ("-e", "-d", "-t", "--target", "--dest") and (
                found := _REQUIREMENT.fullmatch(word)
            ):
                name, relation, version = found.groups()
                is_known = relation == "==" and version in prompt  # An issue may name a release that worked.
                if not is_known and (is_download or relation or search(_REPLACES, line)):
                    yield _plain(name)


def _plain(name: str) -> str:
    name = re.sub(r"[-_.]+", "-", name.lower()).strip("-")
    return _IMPORTED_AS.get(name, name)
