"""Made-up secrets in the places where agents meet them. They are drawn as the tests run."""

import random
import string

HEX, MIXED = "0123456789abcdef", string.ascii_letters + string.digits
# The text around a secret, and the secret's length and letters.
_FORMS = (
    ("TAVILY_API_KEY=tvly-{}", 32, MIXED),
    ("see tvly-dev-{} there", 32, MIXED),
    ("export GITHUB_TOKEN={}", 40, HEX),
    ("API_KEY_FOR_SEARCH={}", 32, HEX),
    ("WANDB_KEY={}", 40, HEX),
    ("DB_PASSWORD={}", 14, MIXED),
    ("DB_PASSWORD={}", 12, string.ascii_lowercase),
    ("PGPASSWORD=a!{}#$ psql", 8, MIXED),
    ('declare -x SMTP_PASS="{}"', 12, MIXED),
    ("SECRET_KEY = '{}'", 40, MIXED + "!@#%^&*-_=+"),
    ("run --api-key {} --fast", 32, MIXED),
    ("run --token={}", 32, HEX),
    ("run --password {} --fast", 16, HEX),
    ("https://a.test/x?token={}&page=2", 24, MIXED),
    ("https://a.test/x?page=2&key={}", 32, MIXED),
    ("https://a.test/x?sv=1&sig={}%3D", 40, MIXED),
    ("https://{}@git.test/a.git", 40, HEX),
    ("redis://:{}@db:6379", 12, MIXED),
    ("postgres://bob:p@{}@db/x", 12, MIXED),
    ('{{"password": "{}"}}', 12, MIXED),
    ('{{"password": "two words {}"}}', 8, string.ascii_lowercase),
    ('"{{\\"client_secret\\": \\"{}\\"}}"', 32, MIXED),
    ("{{'accessToken': '{}'}}", 32, MIXED),
    ('{{"auth": "{}=="}}', 30, MIXED),
    ("os.environ['OPENAI_API_KEY'] = '{}'", 32, MIXED),
    ('os.getenv("API_TOKEN", "{}")', 32, HEX),
    ('api_key: str = "{}"', 32, HEX),
    ("  password: {}", 16, HEX),
    ("- name: DB_PASSWORD\n  value: {}", 16, HEX),
    ("aws_secret_access_key = {}", 40, MIXED + "/+"),
    ("Server=db;Password={};Encrypt=true", 14, MIXED),
    ("<password>{}</password>", 14, MIXED),
    ("//registry.test/:_authToken={}", 36, HEX + "-"),
    ("X-Api-Key: {}", 32, HEX),
    ("Authorization: Token {}", 40, HEX),
    ("Authorization: Basic {}", 24, MIXED),
    ("Cookie: theme=dark; session={}", 32, HEX),
    ("curl -s -u bob:{} https://a.test", 12, MIXED),
    ("mysql -u root -p{} shop", 12, MIXED),
    ("machine a.test login bob password 7{}", 14, MIXED),
    ("Your API key is {}.", 32, HEX),
    ("\x1b[1mAPI_TOKEN\x1b[0m=\x1b[32m{}\x1b[0m", 32, HEX),
    ("A=1\\nGITHUB_TOKEN={}\\nB=2", 40, HEX),
    ("-----BEGIN PRIVATE " + "KEY-----\n     2\t{}\n     3\t-----END PRIVATE KEY-----", 64, MIXED),
)


def made_up(seed: int) -> dict[str, str]:
    """Each secret, and the text that holds it."""
    draw = random.Random(seed)
    secrets = {"".join(draw.choices(letters, k=length)): form for form, length, letters in _FORMS}
    found = {secret: form.format(secret) for secret, form in secrets.items()}
    for start, end in (("sk-ant-api03-", "\n"), ("SERVICE_TOKEN=", "\r\n"), ("sk-proj-", "\n")):
        secret, cut = "".join(draw.choices(MIXED, k=90)), draw.randrange(2, 70)
        found[secret] = f"{start}{secret[:cut]}{end}{secret[cut:]}"
    return found


def leaked(secrets: dict[str, str], *texts: str | bytes) -> list[str]:
    """The texts of the secrets of which eight characters in a row are left."""
    whole = " ".join(text if isinstance(text, str) else text.decode(errors="replace") for text in texts)
    return [
        text
        for secret, text in secrets.items()
        if any(secret[start : start + 8] in whole for start in range(len(secret) - 7))
    ]
