import sys
from pathlib import Path

sys.tracebacklimit = 0

archive = {f"archive/{2020 + n % 3}/report-{n}.txt": f"Report {n * 37:04}\n" for n in range(30)}
copies = {f"inbox/{'old mail/' * (n % 3)}scan {n}.txt": f"Report {n * 37:04}\n" for n in range(0, 30, 2)}
fresh = {f"inbox/{'old mail/' * (n % 2)}report-{n}.txt": f"Report {n * 37 + 1:04}\n" for n in range(12)}
fresh["inbox/twin of report-0.txt"] = fresh["inbox/report-0.txt"]

for name, text in (archive | fresh).items():
    assert Path(name).is_file(), f"{name} should have been kept."
    assert Path(name).read_text() == text, f"{name} was changed."
for path in [*Path("inbox").rglob("*"), *Path("archive").rglob("*")]:
    assert str(path) not in copies, f"{path} is in the archive, and should have been deleted."
    assert path.is_dir() or str(path) in archive | fresh, f"{path} was not there before."
