"""Some commands need packages that a plain install leaves out. This module says how to add them."""

import json
import shlex
import sys
import tomllib
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from runner.base.problems import refuse

EXTRAS = {
    "cluster": ("distributed",),
    "experimenter": ("scipy", "sklearn"),
    "mcp": ("mcp", "scipy", "sklearn"),
    "workflows": ("networkx", "scipy", "skimage", "sklearn", "statsmodels"),
}
"""Each extra in pyproject.toml is listed with the modules that it provides."""


def has_extra(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))


def require_extra(extra: str, needed_by: str) -> None:
    """Refuses to go on without the extra, and gives the command that installs it."""
    if not has_extra(extra):
        cause = f"{needed_by} needs the extra `{extra}`"
        raise refuse("", cause, f"Install it with: {install_line(extra)}", code="missing")


def install_line(extra: str) -> str:
    """Returns the shell command that adds the extra, using the tool that installed Proofboard."""
    environment, requirement = Path(sys.prefix), f"proofboard[{extra}]"
    if (receipt := environment / "uv-receipt.toml").exists():
        return shlex.join(["uv", "tool", "install", *_uv_tool_arguments(receipt, extra)])
    if (environment / "pipx_metadata.json").exists():
        return shlex.join(["pipx", "runpip", environment.name, "install", requirement])
    if (distribution("proofboard").read_text("INSTALLER") or "").strip() == "uv":
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, requirement])
    return shlex.join([sys.executable, "-m", "pip", "install", requirement])


def _uv_tool_arguments(receipt: Path, extra: str) -> list[str]:
    """uv removes whatever its command leaves out, so this repeats the source, extras and added packages."""
    own, *added = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]
    own["extras"] = sorted({*own.get("extras", ()), extra})
    arguments = []
    for package in (own, *added):
        extras = f"[{','.join(package['extras'])}]" if package.get("extras") else ""
        if package is not own:
            arguments.append("--with-editable" if "editable" in package else "--with")
        elif "editable" in package:
            arguments.append("--editable")
        source = _source(package["name"]) or package.get("specifier", "")
        arguments.append(package["name"] + extras + source)
    return arguments


def _source(package: str) -> str | None:
    """Returns the ` @ URL` of a package that did not come from an index, as PEP 610 records it."""
    if (text := distribution(package).read_text("direct_url.json")) is None:
        return None
    origin = json.loads(text)
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return f" @ {vcs['vcs']}+{origin['url']}{revision}"
    return f" @ {origin['url']}"
