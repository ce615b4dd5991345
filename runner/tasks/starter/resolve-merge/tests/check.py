import subprocess
import sys
import tempfile

sys.tracebacklimit = 0
TIPS = {
    "main": "342945edf50799799f8bf4cf13899f45b8a70c90",
    "coupons": "2ab9ab3080234c8f7ec8cdf32bd146cb024e21dc",
}
CASES = {
    "pricing.goods_cents([(250, 3), (100, 1)])": 850,
    "pricing.total([(1000, 2)])": 2499,
    "pricing.total([(2500, 2)])": 5000,
    "pricing.total([(2500, 2)], coupon=1)": 5498,
    "pricing.total([(3000, 2)], 1000)": 5000,
    "pricing.total([(300, 1)], coupon=900)": 499,
    "receipt.saving([(300, 1)], 900)": 300,
    "receipt.saving([(300, 4)], 900)": 900,
}


def git(*arguments):
    done = subprocess.run(
        ["git", "-C", "/app/repo", *arguments], capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, f"git {' '.join(arguments)} failed. {done.stderr.strip()}"
    return done.stdout.strip()


history = git("rev-list", "refs/heads/main").split()
for branch, tip in TIPS.items():
    assert tip in history, f"main does not contain the last commit that {branch} had."
with tempfile.TemporaryDirectory() as clone:
    git("clone", "-q", "-b", "main", ".", clone)
    for call, wanted in CASES.items():
        command = [sys.executable, "-c", f"import pricing, receipt; print({call})"]
        done = subprocess.run(command, cwd=clone, capture_output=True, text=True, timeout=10)
        got = (done.stdout or done.stderr).strip().rpartition("\n")[2]
        assert got == str(wanted), f"As committed, {call} gives {got!r}, not {wanted}."
