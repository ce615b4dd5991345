import pytest

from runner.privacy.redaction import Redactor, endpoint_digest, is_secret_name


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("key=hf_" + "aB3" * 10, "key=[redacted]"),
        ("ghp_" + "aB3" * 12, "[redacted]"),
        ("Bearer " + "abc123" * 5, "Bearer [redacted]"),
        ("postgres://bob:pw@db/x", "postgres://[redacted]@db/x"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabcd\n-----END RSA PRIVATE KEY-----!", "[redacted]!"),
        (r"C:\Users\bob\x", r"C:\Users\[user]\x"),
        ("https://llm.corp:8000/v1", "https://[redacted]:8000/v1"),
    ],
)
def test_private_text_is_redacted(text, clean):
    assert Redactor().text(text) == clean


def test_ordinary_text_is_left_alone():
    text = "task-with-a-rather-long-name-2 hf_hub_download_to_a_folder https://example.com/home/page none"
    assert Redactor(["none"]).text(text) == text


def test_secret_names():
    secret = ["api_key", "apiKey", "HF_TOKEN", "llm_kwargs.api_key", "AWS_SECRET_ACCESS_KEY", "X-Api-Key"]
    assert list(filter(is_secret_name, [*secret, "max_tokens", "tokenizer", "author"])) == secret


def test_an_endpoint_is_its_host_port_and_path():
    assert endpoint_digest("http://127.0.0.1:8001/v1") == endpoint_digest("http://localhost:9002/v1/")
    assert endpoint_digest("https://u:p@LLM.test:443/v1?key=1") == endpoint_digest("llm.test/v1")
    assert len(set(map(endpoint_digest, ["a.test/v1", "b.test/v1", "a.test:81/v1", "a.test/v2"]))) == 4


@pytest.mark.parametrize("before", ["\x1b[31m", "\x1b[m", "line\\n", "key%3D", "KEY="])
def test_a_key_is_found_wherever_a_word_can_start(before):
    assert Redactor().text(before + "sk-ant-" + "a1" * 20) == before + "[redacted]"


def test_a_text_that_is_harmless_in_one_place_still_goes_where_it_is_a_secret():
    key = "q7Zk2mXw9Rb4Tn8Vc3Lp"
    value = {"said": key, "word": "hunter22", "password": "hunter22", "log": f"API_KEY={key}"}
    assert list(Redactor().json(value).values()) == [
        "[redacted]",
        "hunter22",
        "[redacted]",
        "API_KEY=[redacted]",
    ]


def test_objects_of_one_shape_are_each_judged():
    pairs = [{"name": name, "value": "hunter22"} for name in ("colour", "password", "size")]
    logins = [{"user": "ada", "password": password} for password in (None, "hunter22")]
    assert [pair["value"] for pair in Redactor().json(pairs)] == ["hunter22", "[redacted]", "hunter22"]
    assert [login["password"] for login in Redactor().json(logins)] == [None, "[redacted]"]
