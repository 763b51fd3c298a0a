from playground.engine import Access, finish_turn, preview
from playground.features.chat.growth import turn_when_full
from tests.engine.scenes import configure, new_chat


def test_the_window_fills_at_the_turn_that_was_foretold():
    configure(chat := new_chat(), window=900, reply_limit=100)
    for _ in range(3):
        finish_turn(chat, "Thanks.", Access())
    foretold = turn_when_full(preview(chat, Access()))
    while finish_turn(chat, "Thanks.", Access()).outcome == "complete":
        pass
    assert abs(len(chat.turns) - foretold) <= 0.07 * foretold


def test_a_call_under_a_policy_knows_what_full_history_would_have_sent():
    chat = new_chat(policy="latest")
    for text in ("One.", "Two.", "Three."):
        finish_turn(chat, text, Access())
    assert turn_when_full(preview(chat, Access())) is None
    configure(whole := chat.fork(len(chat.conversation) - 1), policy="full")
    finish_turn(whole, None, Access())
    assert chat.calls[-1].full_history == whole.calls[-1].usage.input > chat.calls[-1].usage.input
    assert whole.calls[-1].full_history == 0
