from pathlib import Path

archive = {f"archive/{2020 + n % 3}/report-{n}.txt": f"Report {n * 37:04}\n" for n in range(30)}
copies = {f"inbox/{'old mail/' * (n % 3)}scan {n}.txt": f"Report {n * 37:04}\n" for n in range(0, 30, 2)}
fresh = {f"inbox/{'old mail/' * (n % 2)}report-{n}.txt": f"Report {n * 37 + 1:04}\n" for n in range(12)}
fresh["inbox/twin of report-0.txt"] = fresh["inbox/report-0.txt"]

for name, text in (archive | copies | fresh).items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
