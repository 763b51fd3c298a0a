"""Secrets in configuration, code and commands. Every one here is invented."""

import time

import pytest

from playground.analysis.report.masking import Masker
from playground.text.secrets import mask_secrets

HEX = "5d41402abc4b2a76b9719d911017c592"


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("SMTP_PASS={}", "Wren5520tt"),
        ("export REDIS_PW={} && run", "marmalade"),
        ("APP_SECRET_KEY_OLD={}", "n0t-r3al-55aa"),
        ("POSTMARK_KEY={}", HEX),
        ("signingKey: '{}'", "q8Zr4Lm2Xc9Vb1"),
        ('config["client_secret"] = "{}"', "abcdefghijklmnop"),
        ("https://maps.example/v1?q=leith&key={}&zoom=3", HEX),
        ("https://s3.example/a?X-Amz-Signature={}", HEX),
        ("Authorization: Basic {}", "YWRhOmxvdmVsYWNl"),
        ("Authorization: Token {}", HEX),
        ("Cookie: theme=dark; _app={}; lang=en", "a81Kd92mQx07"),
        ("curl -u ada:{} https://example.com", "lovelace"),
        ("mysql -u root -p{} shop", "toorpass"),
        ("sshpass -p {} ssh ada@host", "lovelace"),
        ("tool --api-token {} --verbose", "a81Kd92mQx07ab"),
        ("keytool -storepass {} -list", "Maple0099x"),
        ("MASTER_KEY = b'{}'", HEX),
        ('<ws:Password Type="Text">{}</ws:Password>', "lovelace"),
        ("<dbPassword>{}</dbPassword>", "lovelace"),
        ('<add key="ApiKey" value="{}"/>', "a81Kd92mQx07"),
        ("- name: DB_PASS\n  value: {}", "Wren5520tt"),
        ("define('AUTH_SALT', '{}');", "a81Kd92mQx07"),
        ("CREATE USER ada IDENTIFIED BY '{}';", "lovelace"),
        ("https://hooks.chat.example/services/{}", "T0A1B2C3/B9Z8Y7X6/a81Kd92mQx07"),
        ("https://chat.example/api/webhooks/4471/{}", "a81Kd92mQx07-Zr4"),
    ],
)
def test_a_secret_is_known_by_its_label_and_shape(around, secret):
    assert mask_secrets(around.format(secret)) == around.format("[secret removed]")


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens=1024, max_output_tokens: 128000",
        "git checkout 9fceb02d0ae598e95dc970b74767f19372d61af8",
        '{"tool_call_id": "call_Zx81KdQm92LpVb07RtYu3NcA", "id": "toolu_01A09q90qw90lq917835lq9"}',
        "sorted(rows, key=lambda row: row.key)",
        'cache_key = "user42page7profile"',
        "connect(password=password, token=self.token, key=make_key2())",
        "TOKEN_URL=https://example.com/oauth2/token",
        "SSH_KEY_PATH=/home/ada/.ssh/id_ed25519 PWD=/home/ada",
        "docker run -u 1000:1000 -p 8080:80 app && mkdir -p build2024",
        "mysql -u root -p shop2024",
        "See https://example.com/docs/webhooks/getting-started",
        "AbstractSingletonProxyFactoryBean2 and src/components/UserProfileCard/index",
        "tests passed: 1234567, pass_rate=0.912345",
    ],
)
def test_ordinary_text_and_code_stay_readable(text):
    assert Masker().mask(text) == text


def test_a_report_also_masks_a_generated_string_with_no_label():
    assert Masker().mask("Use Zx81KdQm92LpVb07RtYu3NcA there.") == "Use [secret removed] there."


@pytest.mark.parametrize(
    "unit",
    ["key=", "key:", "pass ", "<key>", "cookie: a=", "a=b; ", " -pa", "hook/", "http://", "aB3", "KEY='"],
)
def test_time_stays_linear(unit):
    started = time.process_time()
    Masker().mask(unit * (200_000 // len(unit)))
    assert time.process_time() - started < 5
