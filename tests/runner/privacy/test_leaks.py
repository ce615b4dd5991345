import json
import random
import textwrap
import time

import pytest

from runner.base.problems import InputError
from runner.privacy.redaction import Redactor
from tests.made_up_secrets import MIXED, leaked, made_up

ORDINARY = r"""
GET /home/index.html https://example.com/home/page /api/users/bob/posts src/home/views.py /app/home/forms/a
max_tokens=4096 input_tokens: 1200 token_count=123456789012 eos_token="</s>" EOS_TOKEN=endoftext
hf_hub_download_with_retries_v2 hf_XLMRobertaForSequenceClassification xai-grok-4-fast-reasoning-latest
sk-learn-pipeline-GridSearchCV-2024 risk-assessment-2024-Q1-final-version fw_update_2024_03_01_rollback
client = Client(api_key=api_key, password=password, token=self.token, secret=config.secret)
api_key = os.environ["OPENAI_API_KEY"]
Client(authkey=handle.authkey).close()
API_KEY=os.getenv("API_KEY")
def login(password: str, api_key: Optional[str] = None, secret: bytes = b""):
password = input("Password: ").strip() + prompt("Token: ")
if password == "": token = next_token2
export GITHUB_TOKEN=$TOKEN API_KEY="${API_KEY}" DB_PASSWORD=<password> HF_TOKEN=your-token-here
token: ${{ secrets.GITHUB_TOKEN }}
usage: run [--api-key API_KEY] [--password PASSWORD]; pass the --password option or --token flag
Password: incorrect
The password is wrong, and the secret sauce is a key part.
{"token": "Hello", "key": "name", "password": null, "api_key": "", "secret": "Enter the secret"}
{"session_id": "003e29e7-4ab1-4eb8-b2cb-ad99f683da12", "cache_key": "003e29e74ab14eb8b2cbad99f683da12"}
PWD=/app/build OLDPWD=/ PASSWORD_FILE=/run/secrets/db API_KEY=/run/secrets/key
SECRET_NAME=my-app-db TOKEN_LIMIT=128000 API_KEY=settings.API_KEY TOKEN_URL=https://a.test/t
--- PASS: TestParse2 (0.00s)
nvidia-curand-cu12==10.3.2.106 nvidia_curand_cu12-10.3.5.147-py3 10.0.19041.1 10.0.0.0/8 127.0.0.1 8.8.8.8
threading.local() self.internal .env.local jdk.internal.misc http://host.docker.internal:8000
mkdir -p build && git checkout 003e29e74ab14eb8b2cbad99f683da12003e29e7 && docker run -u 1000:1000 app
""".strip().splitlines()


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_and_code_stay(text):
    assert Redactor().text(text) == text


@pytest.mark.parametrize("seed", range(20))
def test_no_secret_is_left_and_a_second_pass_changes_nothing(seed):
    secrets = made_up(seed)
    apart = [Redactor().text(text) for text in secrets.values()]
    together = Redactor().text("\n".join(secrets.values()))
    assert leaked(secrets, *apart, together) == []
    assert [Redactor().text(text) for text in (*apart, together)] == [*apart, together]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("DB_PASSWORD=hunter2 ./run", "DB_PASSWORD=[redacted] ./run"),
        ("DB_PASSWORD_PROD=s3cret.Pass", "DB_PASSWORD_PROD=[redacted]"),
        ("DB_PASSWORD=Sup3r(Secret)9", "DB_PASSWORD=[redacted]"),
        ('{"password": "My Secret Pass"}', '{"password": "[redacted]"}'),
        ("/a?token=letmein123&b=1 --token let-me-in", "/a?token=[redacted]&b=1 --token [redacted]"),
        ("password: correct-horse-battery", "password: [redacted]"),
        ("connect(password='tiger', port=1)", "connect(password='[redacted]', port=1)"),
        ("ls /home/ann.lee/a /home/bob.", "ls /home/[user]/a /home/[user]."),
        ("/mnt/c/Users/bob/a /c/Users/bob", "/mnt/c/Users/[user]/a /c/Users/[user]"),
        ("/var/home/bob /nfs/a/home2/bob/x", "/var/home/[user] /nfs/a/home2/[user]/x"),
        ("/scratch/users/bob/a file:///home/bob", "/scratch/users/[user]/a file:///home/[user]"),
        ("PATH=/bin:/home/bob/bin -I/home/bob", "PATH=/bin:/home/[user]/bin -I/home/[user]"),
        (r"\\wsl$\Ubuntu\home\bob\a", r"\\wsl$\Ubuntu\home\[user]\a"),
        (r"C:\\Users\\Ann Lee\\a C:/Users/bob", r"C:\\Users\\[user]\\a C:/Users/[user]"),
        ("projects/-home-bob-app/a", "projects/-home-[user]-app/a"),
        ("ssh bob@10.1.2.3, 192.168.1.20:22.", "ssh bob@[redacted], [redacted]:22."),
        ("100.101.2.3 172.20.0.4 172.32.0.4", "[redacted] [redacted] 172.32.0.4"),
        ("http://[fd12:3456::1]:80", "http://[[redacted]]:80"),
        ("db.acme.internal:5432 gpu-1.corp box.tail1.ts.net", "[redacted]:5432 [redacted] [redacted]"),
    ],
)
def test_only_the_private_part_goes(text, clean):
    assert Redactor().text(text) == clean


def _key(length=48):
    return "".join(random.Random(1).choices(MIXED, k=length))


@pytest.mark.parametrize("start", ["sk-ant-", "SERVICE_API_KEY="])
def test_a_terminal_may_break_a_key_or_its_name_anywhere(start):
    for indent in range(80):
        lines = textwrap.wrap(f"{'.' * indent}{start}{_key(100)};", 80, break_on_hyphens=False)
        clean = Redactor().text("\n".join([*lines, "done"]))
        assert leaked({_key(100): start}, clean) == [] and clean.endswith(";\ndone")


@pytest.mark.parametrize("line", ["done", "HOME=/root", "root@a1b2c3d4e5f6:/app# ls", "python3 a.py", "200"])
def test_the_line_after_a_key_stays(line):
    assert Redactor().text(f"API_KEY={_key()}\n{line}") == f"API_KEY=[redacted]\n{line}"


def test_json_is_redacted_by_its_names_and_loses_no_item():
    value = {
        "env": [{"name": "DB_PASSWORD", "value": "tiger"}, {"password": 123456}],
        "argv": ["--api-key", _key(), "--fast"],
        "output": f"it is {_key()}",
        "hosts": {"10.0.0.1": 1, "10.0.0.2": 2},
        "logprobs": [{"token": "Hello"}],
    }
    assert Redactor().json(value) == value | {
        "env": [{"name": "DB_PASSWORD", "value": "[redacted]"}, {"password": "[redacted]"}],
        "argv": ["--api-key", "[redacted]", "--fast"],
        "output": "it is [redacted]",
        "hosts": {"[redacted]": 1, "[redacted] 2": 2},
    }


def test_a_known_value_goes_unless_it_is_a_word():
    redactor = Redactor(["postgres", "ollama", "not-needed", "huggingface.co", "gpubox", "tiger42", _key()])
    words = "apt install postgresql postgres; ollama pull x; not-needed https://huggingface.co/gpt2"
    assert redactor.text(words) == words
    private = f"http://gpubox:1 tiger42 x{_key()[:5]}\n{_key()[5:]}"
    assert redactor.text(private) == "http://[redacted]:1 [redacted] x[redacted]"


def test_a_record_keeps_its_names():
    names = ["password=reset42", "ping 10.0.0.1", "ls /home/bob"]
    episodes = [{"task": name, "answer": "ping 10.0.0.1"} for name in names]
    clean = Redactor().record({"tasks": names, "episodes": episodes})
    assert clean == {"tasks": names, "episodes": [{"task": n, "answer": "ping [redacted]"} for n in names]}
    assert [Redactor().name(name, "t.csv") for name in names] == names


def test_a_key_is_no_name_and_nor_is_a_home_folder():
    assert Redactor().name("/home/bob/a.wav", "t.csv") == "/home/[user]/a.wav"
    with pytest.raises(InputError) as refusal:
        Redactor().name(f"sk-ant-{_key()}", "t.csv")
    assert [(p.file, p.cause) for p in refusal.value.problems] == [("t.csv", "has a key in a task's name")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_stored_file_is_redacted_once(encoding):
    redactor, text = Redactor(), json.dumps({"password": _key(), "note": "café"})
    for name in ("trace.json", "verifier.txt"):
        clean = redactor.file(name, text.encode(encoding))
        assert json.loads(clean) == {"password": "[redacted]", "note": "café"}
        assert redactor.file(name, clean) == clean
    assert redactor.file("a.png", text.encode(encoding)) == text.encode(encoding)


def test_any_mixture_is_redacted_once_and_for_all():
    draw = random.Random(0)
    pieces = [*made_up(0).values(), *ORDINARY, "\n", '"', "\\", "é", "\ud83d", "[redacted]", "/home/"]
    for _ in range(1000):
        text = "".join(p[draw.randrange(len(p)) :][:60] for p in draw.choices(pieces, k=6))
        clean = Redactor().text(text)
        assert Redactor().text(clean) == clean


@pytest.mark.parametrize(
    "piece", ["token=", 'password="a', "sk-", "/home/", "://a:", "curl ", "eyJ", ".local", "Bearer a", "key "]
)
def test_repetitive_text_takes_no_long_time(piece):
    started = time.process_time()
    Redactor().text(piece * 10_000)
    assert time.process_time() - started < 5


def test_a_password_in_proc_environ_ends_at_the_nul():
    assert Redactor().text("DB_PASSWORD=hunter22x\0PS=${x}\0") == "DB_PASSWORD=[redacted]\0PS=${x}\0"
