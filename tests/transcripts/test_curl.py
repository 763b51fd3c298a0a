"""curl commands, as each shell spells them."""

import json
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground import wire
from tests.transcripts.said import chat, read, refusal, said

KEY = "sk-not-a-real-key-123456"
URL = f"https://api.example.com/v1/chat/completions?key={KEY}"
TEXT = 'It\'s "$5" & 50% of\nC:\\dir 你好'
BODY = json.dumps({"model": "m", "messages": chat(TEXT)}, ensure_ascii=False)
PRETTY = json.dumps(json.loads(BODY), indent=2)
START = f'curl "{URL}" -H "Authorization: Bearer {KEY}"'


def double_quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$") + '"'


def ansi_quoted(text):
    return "$'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


def as_chrome_for_cmd(text):
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '^"' + "".join(f"^{each}" if each in '\\"{}[]&%$' else each for each in escaped) + '^"'


def as_powershell(text):
    return "'" + text.replace("'", "''") + "'"


COMMANDS = {
    "one line": f"{START} -d {shlex.quote(BODY)}",
    "continued": f"$ {START} \\\n  -X POST \\ \n  --data-raw {shlex.quote(PRETTY)}",
    "Windows line ends": f"{START} \\\r\n  --json {shlex.quote(PRETTY)}\r\n",
    "after an export": f"# Don't share\nexport KEY={KEY}\n{START} --data={shlex.quote(BODY)} | jq .",
    "joined to its flag": f"{START} -d{shlex.quote(BODY)}",
    "double quotes": f"{START} -d {double_quoted(BODY)}",
    "ANSI quotes": f"{START} --data-raw {ansi_quoted(PRETTY)}",
    "here-document": f"{START} -d @- <<'EOF'\n{PRETTY}\nEOF",
    "substituted document": f"{START} -d \"$(cat <<'EOF'\n{PRETTY}\nEOF\n)\"",
    "piped document": f'cat <<"JSON" | {START} \\\n --data-binary @-\n{PRETTY}\nJSON',
    "piped": f"echo {shlex.quote(BODY)} | {START} -d @-",
    "in a fence": f"```bash\n{START} -d {shlex.quote(PRETTY)}\n```",
    "cmd": f"{START} ^\r\n  -d {subprocess.list2cmdline([BODY])}",
    "cmd on one line": f"C:\\Users\\ada>curl.exe {URL} -d {subprocess.list2cmdline([BODY])}",
    "Chrome for cmd": f'curl ^"{URL}^" ^\n  --data-raw {as_chrome_for_cmd(BODY)}',
    "PowerShell": f"{START} `\n  -d {as_powershell(PRETTY)}",
    "PowerShell here-string": f"{START} `\n  -d @'\n{PRETTY}\n'@",
    "old PowerShell": f"{START} `\n  -d {as_powershell(subprocess.list2cmdline([BODY])[1:-1])}",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_body_is_read_and_the_key_is_not(name):
    imported = read(COMMANDS[name])
    assert (imported.format, imported.pick().model) == ("curl", "m")
    assert said(COMMANDS[name]) == [("user", TEXT)]
    assert KEY not in repr((imported, list(imported.pick().conversation)))


def test_cmd_may_double_its_quotes():
    assert said('curl x.test/v1 ^\n -d "{""messages"": [{""role"": ""user"", ""content"": ""Hi""}]}"') == [
        ("user", "Hi")
    ]


def test_a_gemini_model_comes_from_the_url_without_its_key():
    url = f"https://example.com/v1beta/models/gemini-x.1:streamGenerateContent?key={KEY}"
    transcript = read(f"""curl "{url}" -d '{{"contents": [{{"parts": [{{"text": "Hi"}}]}}]}}'""").pick()
    assert (transcript.model, transcript.conversation[0].text) == ("gemini-x.1", "Hi")


def test_nothing_in_it_is_run(tmp_path):
    mark = tmp_path / "ran"
    body = json.dumps({"messages": chat(f"$(touch {mark})")})
    assert said(f'{START} -H "X: `touch {mark}`" -d @- <<EOF\n{body}\nEOF') == [("user", f"$(touch {mark})")]
    assert not mark.exists()


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("", "no body"),
        ("-d @request.json", "from a file"),
        ("\\\n -d '{\n\"messages\": [,]}'", "line 3"),
        ('\\\n -d \'{"messages": [', "line 2"),
        (f"-d key={KEY}", "line 1"),
        (f"""-d '{{"{KEY}": 1}}'""", '"messages"'),
        ("-d '{}' -d '{}'", "one curl command"),
    ],
)
def test_a_refusal_names_the_cause_and_never_the_key(rest, words):
    message = refusal(f"{START} {rest}")
    assert words in message
    assert KEY not in message


@given(
    st.lists(st.sampled_from([*"a'\"\\$`^% \n#<", "<<EOF", "curl.exe", "$env:", " -d ", ' ^"'])).map("".join)
)
def test_any_text_survives_posix_quoting_and_our_own_copy_as_curl(text):
    body = json.dumps({"messages": chat(f"<{text}>")})
    for command in (f"{START} -d {shlex.quote(body)}", wire.as_curl("openai", URL, body.encode())):
        assert said(command) == [("user", f"<{text}>")]
