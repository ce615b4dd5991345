import json
import shutil
import subprocess
from pathlib import Path

from runner.tasks import read_suite

COMMIT = b"""commit refs/heads/main
committer T <t@example.org> 1700000000 +0000
data 0
M 100755 inline twice
data 16
echo $(($1 * 2))
reset refs/tags/v1
from refs/heads/main
"""


def test_a_study_makes_the_same_entries_and_tasks(site, tmp_path):
    study = Path(shutil.copy(Path(__file__).parent / "study.yaml", tmp_path))
    subprocess.run(["git", "init", "-q", "--object-format=sha1", tmp_path / "library"], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input=COMMIT, cwd=tmp_path / "library", check=True)
    rows = json.loads(site.run("run", study, "--dry-run", "--json").stdout)
    ids = [row["entry_id"].removeprefix("oracle-") for row in rows]
    assert ids == ["1e9670ec", "33a17c25", "677f4683", "84040a13"]
    digests = {task.name: task.digest[:8] for task in read_suite(study, []).tasks}
    assert digests == {"describe": "b0e33b9d", "double": "e12425ac", "save": "624bdab3"}
