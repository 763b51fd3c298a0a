"""The calls that a conversation would have taken under its own Setup, for a chart of turns not made here."""

from playground.core.call import Call
from playground.core.job import Progress, quietly
from playground.features.chat.turn_table import Billed, by_turn
from playground.features.compare.meter import Meter, facts_of
from playground.features.compare.replay import Player, Sent
from playground.features.compare.scenario import Scenario
from playground.features.compare.writers import MockWriter
from playground.memory import parse_policy, runs_of
from playground.store import Chat
from playground.transcripts import Transcript


def simulated_turns(chat: Chat, progress: Progress = quietly) -> list[Billed]:
    """Nothing is sent or stored."""
    setup = chat.setup
    transcript = Transcript("", chat.conversation, setup=setup, documents=tuple(chat.documents))
    scenario = Scenario.of(transcript, None, chat.workspace.settings(), cache_control=setup.cache_control)
    player = Player(scenario, parse_policy(setup.policy), MockWriter(scenario.summariser))
    cues = [cue for cue in scenario.cues if cue.length < len(scenario.conversation)]
    meter, calls, before = Meter(scenario), [], 0
    for done, cue in enumerate(cues):
        progress("Simulating the turns", done / len(cues))
        notes, context = player.prepare(scenario.conversation.upto(cue.length), cue)
        reply = Sent("reply", cue, runs_of(context, scenario.counter), context.tokens, cue.output)
        new = sum(map(scenario.counter.message, scenario.conversation[before : cue.length]))
        for sent in (*notes, reply):
            charge = meter.charge(sent)
            calls.append(
                Call(
                    chat.id,
                    str(cue.turn),
                    sent.purpose,
                    facts_of(sent, scenario).model,
                    live=False,
                    url="",
                    by_source=dict(context.by_source) if sent is reply else {"history": sent.input},
                    exact=context.exact,
                    policy=setup.policy,
                    window=context.window,
                    resent=max(0, sent.input - new - scenario.counter.priming) if before else 0,
                    outcome="complete",
                    usage=charge.usage,
                    standing="simulated",
                    cost=charge.cost,
                )
            )
        before = cue.length
    return by_turn(calls)
