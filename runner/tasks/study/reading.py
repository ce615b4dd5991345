"""This module turns a study file into tasks and releases, and reports every problem at once."""

import hashlib
import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from runner.base.files import MB, decode, file_inside, read_bytes, read_text
from runner.base.problems import InputError, Problem
from runner.records.ids import digest
from runner.sandboxes.base import File, Files
from runner.sandboxes.shell import pack
from runner.tasks.study import git, packages
from runner.tasks.study.config import Skill, StudyConfig
from runner.tasks.study.release import SKILL_FILE, SOURCE_FOLDER, Release, environment
from runner.tasks.study.task import StudyTask

MAX_INPUT_BYTES = 100 * MB


class StudyReader:
    def __init__(self, file: Path, config: StudyConfig) -> None:
        self.file, self.config = file, config
        library = config.library
        self.name = library.name or library.package or ""
        self.skills_beside: set[str] = set()
        self._problems: list[Problem] = []

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            cause, remedy = (*map(str, error.args), "")[:2]
            self._problems.append(Problem(str(self.file), cause, remedy, place))

    def _stop_at_problems(self) -> None:
        if self._problems:
            raise InputError(*dict.fromkeys(self._problems))

    def tasks(self, names: list[str], releases: dict[str, Release]) -> list[StudyTask]:
        tasks = []
        for name in names:
            with self._at(f"tasks.{name}"):
                tasks.append(self._task(name, releases))
        self._stop_at_problems()
        return tasks

    def _task(self, name: str, releases: dict[str, Release]) -> StudyTask:
        own = self.config.tasks[name]
        inputs = self._files(own.files) | {path: File(text.encode()) for path, text in own.texts.items()}
        checks = self._files(own.check_files)
        for path in inputs:
            if path.partition("/")[0] in (SOURCE_FOLDER, SKILL_FILE):
                raise ValueError(f"has the input {path}, where a tier puts its own files", "Rename it.")
            if path in checks or (path == self.file.name and path not in own.texts):
                raise ValueError(f"gives the agent {path}, which grades it", "Take it out of `files`.")
        facts = own.model_dump(exclude_defaults=True, exclude={"solution", "category", "files", "texts"})
        contents = [hashlib.sha256(pack(files)).hexdigest() for files in (inputs, checks)]
        return StudyTask(
            name=name,
            digest=digest([facts, contents], 64),
            category=own.category,
            graded=own.graded,
            config=own,
            inputs=inputs,
            check_files=checks,
            releases=releases,
        )

    def _files(self, names: list[str]) -> dict[str, File]:
        folder, files, room = self.file.parent, {}, MAX_INPUT_BYTES
        for name in names:
            inside = sorted(p for p in (folder / name).rglob("*") if "__pycache__" not in p.parts)
            for relative in [p.relative_to(folder).as_posix() for p in inside if p.is_file()] or [name]:
                path = self._beside(relative)
                if (room := room - path.stat().st_size) < 0:
                    raise ValueError(f"has over {MAX_INPUT_BYTES // MB} MB of files", "Use `mounts`.")
                files[relative] = File(read_bytes(path, MAX_INPUT_BYTES), os.access(path, os.X_OK))
        return files

    def _beside(self, name: str) -> Path:
        if (path := file_inside(self.file.parent, name)) is None:
            raise ValueError(f"names {name!r}, which is no file in the study's folder", "Put it there.")
        return path

    def releases(self) -> dict[str, Release]:
        config, releases, wheels = self.config, {}, {}
        source_at = partial(packages.source_at, config.library.package or "")
        if origin := config.library.git:
            with self._at("library.git"):
                source_at = partial(git.source_at, git.repository(origin, self.file.parent))
            last_part = Path(os.path.normpath(self.file.parent / origin.rpartition(":")[2])).name
            self.name = self.name or last_part.removesuffix(".git")
        for number, pinned in enumerate(config.wheels or ()):
            with self._at(f"wheels[{number}]"):
                name, wheels[name] = packages.wheel(pinned)
        self._stop_at_problems()
        for number, revision in enumerate(config.revisions):
            with self._at(f"revisions[{number}]"):
                source = source_at(revision.name)
                skill = self._skill(revision.skill or config.skill, source.files)
                source = replace(source, files=self._without_answers(source.files))
                offline = None if config.wheels is None else wheels
                spec = environment(source.files, config.install, offline, config.install_timeout)
                spec = replace(spec, hidden=[str(self.file.parent)])
                releases[revision.name] = Release(self.name, source, spec, skill, config.skill_in_prompt)
        self._stop_at_problems()
        if config.skill and not any(release.skill for release in releases.values()):
            raise InputError(Problem(str(self.file), "is in no revision", "Correct its path.", "skill"))
        return releases

    def _skill(self, skill: Skill | None, source: Files) -> str | None:
        if skill and skill.file:
            self.skills_beside.add(text := read_text(self._beside(skill.file)).replace("\r\n", "\n"))
            return text
        found = source.get(skill.in_library or "") if skill else None
        return decode(found.data, self.file) if found else None

    def _without_answers(self, source: Files) -> Files:
        """A library may keep its study, and the site with its results, in its own repository."""
        checks = [name for task in self.config.tasks.values() for name in task.check_files]
        private = set()
        for path in source:
            if posixpath.basename(path) == self.file.name:
                private |= {path, *(posixpath.join(posixpath.dirname(path), name) for name in checks)}
            if fnmatchcase(f"/{path}", "*/content/benchmarks/*/study.yaml"):
                site = path.rpartition("content/benchmarks/")[0]
                private |= {f"{site}{folder}" for folder in ("content/benchmarks", "results", "public")}
        patterns = [pattern.strip("/") for pattern in self.config.exclude]
        return {
            path: file
            for path, file in source.items()
            if not any(path == name or path.startswith(f"{name}/") for name in private)
            and not any(fnmatchcase(path, p) or fnmatchcase(path, f"{p}/*") for p in patterns)
        }
