"""The operator's configuration, and what it lets a visitor do."""

import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.billing import Rates
from playground.core.errors import CapReached, InputError
from playground.core.model import Model
from playground.core.settings import Loan, Override, Settings
from playground.engine import finish_turn
from playground.ui.server.gate import RateLimiter
from playground.ui.server.hosting import VARIABLES, read_hosting
from playground.ui.server.startup import is_loopback
from playground.ui.state import Visit
from tests.engine.scenes import KEY, Server, new_chat, settings
from tests.needs import ROOT

LENDING = {"LENT_KEY": KEY, "LENT_MODELS": "openai:gpt-4o", "LENT_TOTAL_CAP": "5"}
ANNA, BORIS = "a" * 64, "b" * 64


def hosting(exposed=True, **given):
    return read_hosting({f"PLAYGROUND_{name}": value for name, value in given.items()}, exposed)


def live_access(visit, server):
    access = visit.new_access()
    kept = ("keys", "lent", "allowed_addresses", "may_download")
    return server.access(**{name: getattr(access, name) for name in kept})


@pytest.mark.parametrize(
    ("address", "said", "shared"),
    [
        *((address, "", False) for address in ("127.0.0.1", "localhost", "::1")),
        *((address, "", True) for address in (None, "", "0.0.0.0", "::", "192.0.2.7", "team.example")),
        ("0.0.0.0", "0", False),
        ("127.0.0.1", "1", True),
        ("127.0.0.1", " True ", True),
    ],
)
def test_listening_beyond_loopback_is_shared_unless_the_operator_says_otherwise(address, said, shared):
    assert hosting(not is_loopback(address), SHARED=said).shared is shared


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"SHARED": "maybe"}, "PLAYGROUND_SHARED must be 1 or 0"),
        ({"ACESS_CODE": KEY}, "Did you mean PLAYGROUND_ACCESS_CODE"),
        ({"ACCESS_CODE": "abc"}, "at least 6"),
        ({"RETENTION_DAYS": "0"}, "RETENTION_DAYS must be a whole number"),
        ({"UPLOAD_MB": "lots"}, "UPLOAD_MB must be a whole number"),
        ({"ALLOWED_ADDRESSES": f"https://me:{KEY}@example.test/v1"}, "ALLOWED_ADDRESSES cannot be used"),
        ({"LENT_KEY": KEY}, "LENT_MODELS must list"),
        ({**LENDING, "SHARED": "0"}, "only for a shared server"),
        ({**LENDING, "LENT_KEY": ""}, "LENT_KEY must hold"),
        ({**LENDING, "LENT_MODELS": KEY}, "LENT_MODELS must list"),
        ({**LENDING, "LENT_MODELS": "openai:a,gemini:b"}, "one provider"),
        ({**LENDING, "LENT_TOTAL_CAP": ""}, "Set PLAYGROUND_LENT_TOTAL_CAP"),
        ({**LENDING, "LENT_VISITOR_CAP": "-1"}, "LENT_VISITOR_CAP must be dollars"),
        ({**LENDING, "LENT_PRICES": "gpt-4o=1"}, "MODEL=INPUT/OUTPUT"),
        ({**LENDING, "LENT_PRICES": "gpt-4o=1//2"}, "MODEL=INPUT/OUTPUT"),
        ({**LENDING, "LENT_PRICES": "another=1/2"}, "MODEL=INPUT/OUTPUT"),
    ],
)
def test_bad_configuration_is_refused_by_name_and_never_quoted(given, named):
    with pytest.raises(InputError, match=named) as refusal:
        hosting(**given)
    assert KEY not in str(refusal.value)


def test_a_loan_is_read_whole():
    lending = hosting(
        LENT_MODELS="Ollama:llama3.2:3b, ollama:qwen3",
        LENT_BASE_URL="http://models.test/v1/",
        LENT_PRICES="llama3.2:3b = $0.1/0.4, ollama:qwen3=0/0",
        LENT_TOTAL_CAP="$20",
        LENT_VISITOR_CAP="0.50",
    ).lending
    assert (lending.models, lending.loan) == (("llama3.2:3b", "qwen3"), Loan(Decimal("0.5"), 20, 20))
    assert lending.settings == Settings(
        {"ollama": "http://models.test/v1"},
        {
            "ollama:llama3.2:3b": Override(Rates(Decimal("0.1"), Decimal("0.4"))),
            "ollama:qwen3": Override(Rates(0, 0)),
        },
    )


def test_no_variable_that_other_code_reads_is_taken_for_a_misspelling():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "playground").rglob("*.py"))
    others = set(re.findall(r"PLAYGROUND_([A-Z_]+)", sources)) - set(VARIABLES)
    assert "HOME" in others
    assert hosting(**dict.fromkeys(others, "set")) == hosting()


def test_every_variable_is_documented():
    page = (ROOT / "docs/deployment.md").read_text(encoding="utf-8")
    assert [name for name in VARIABLES if f"`PLAYGROUND_{name}`" not in page] == []


@given(st.none() | st.sampled_from(["local", "admitted", "A" * 64, ANNA + "\n"]) | st.text(max_size=63))
def test_a_malformed_cookie_reaches_no_stored_workspace(sent):
    visit = Visit.begin(hosting(**LENDING), sent)
    assert visit.workspace().store.database.engine.url.database in (None, "", ":memory:")
    assert visit.new_access().lent is None


def test_the_servers_own_keys_and_files_are_not_a_visitors(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    own, visitors = (Visit.begin(hosting(exposed), ANNA).new_access() for exposed in (False, True))
    assert (own.keys["openai"], own.may_download, own.may_embed) == (KEY, True, True)
    assert (visitors.keys, visitors.lent, visitors.may_download, visitors.may_embed) == (
        {},
        None,
        False,
        False,
    )
    offered = Visit.begin(hosting(LOCAL_EMBEDDER="1"), ANNA).new_access()
    assert (offered.may_download, offered.may_embed) == (False, True)


@pytest.mark.parametrize(
    ("listed", "model", "called"),
    [
        ("", "compatible:m", False),
        ("", "ollama:m", False),
        ("providers, http://127.0.0.1:8080/v1/", "compatible:m", True),
        ("http://127.0.0.1:8080/v1", "ollama:m", False),
        ("", "anthropic:m", True),
        ("none", "anthropic:m", False),
    ],
)
def test_only_listed_addresses_are_called(listed, model, called):
    server, allowed = Server(), hosting(ALLOWED_ADDRESSES=listed).allowed_addresses
    turn = finish_turn(new_chat(model=model), "Hi", server.access(allowed_addresses=allowed))
    assert (bool(server.requests), "operator has listed" in turn.error) == (called, not called)


def test_a_visitors_own_settings_neither_redirect_the_lent_key_nor_dodge_its_caps():
    # A call reserves about $0.0103 and then costs $0.0035.
    shared, server = hosting(**{**LENDING, "LENT_VISITOR_CAP": "0.012", "LENT_TOTAL_CAP": "0.016"}), Server()

    def errors(cookie):
        visit = Visit.begin(shared, cookie)
        chat = new_chat(workspace=visit.workspace())
        free = {"openai:gpt-4o": Override(Rates(Decimal(0), Decimal(0)))}
        settings(chat, addresses={"openai": "http://elsewhere.test/v1"}, overrides=free)
        failed = [bool(finish_turn(chat, "Hi", live_access(visit, server)).error) for _ in range(2)]
        visit.workspace().erase()
        return failed

    assert [errors(ANNA), errors(ANNA), errors(BORIS), errors("c" * 64)] == [[0, 1], [1, 1], [0, 1], [1, 1]]
    assert [(sent.url.host, sent.headers["authorization"]) for sent in server.requests] == 2 * [
        ("api.openai.com", f"Bearer {KEY}")
    ]


def test_unbilled_uses_of_the_lent_key_are_limited_too_and_across_tabs():
    shared = hosting(**LENDING, LENT_CALLS_PER_MINUTE="2")

    def endpoint(cookie):
        access = live_access(Visit.begin(shared, cookie), Server())
        return access.endpoint(access.target(Model("openai", "gpt-4o"), Settings()))

    assert [endpoint(cookie).key for cookie in (ANNA, ANNA, BORIS)] == [KEY] * 3
    with pytest.raises(CapReached, match="2 requests a minute"):
        endpoint(ANNA)


def test_a_pace_holds_for_each_and_for_all_until_a_minute_has_passed():
    now = [0]
    pace = RateLimiter(each=2, overall=3, clock=lambda: now[0])
    assert [pace.allows(who) for who in "aaabc"] == [True, True, False, True, False]
    now[0] = 59
    assert not pace.allows("c", counts=False)
    now[0] = 60
    assert [pace.allows("a", counts) for counts in (False, True, True, False)] == [True, True, True, False]
