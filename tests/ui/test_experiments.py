from dataclasses import replace

import pytest

from playground.core.conversation import Conversation
from playground.core.errors import InputError
from playground.core.message import Message
from playground.features.experiments.expectations import Expectation
from playground.features.experiments.experiment import Input, Variant
from playground.features.experiments.factors import FACTORS
from playground.features.experiments.file import read_experiment
from playground.features.experiments.report import report
from playground.features.experiments.run import headings, open_run
from playground.features.experiments.runner import running
from playground.features.experiments.saving import write_experiment
from playground.store import Store
from playground.ui.experiments.draft import open_draft
from tests.features.experiments.trying import Echo, plan, refusal
from tests.pages import bound_widget, html_of, open_page, rerun


def workspace():
    return Store.default().workspace()


def draft():
    return open_draft(workspace()).experiment


def verdict_on(page):
    (block,) = (each for each in page.get("bidi_component") if each.proto.id.endswith("-experiment-verdict"))
    return str(block.proto)


def press(page, label):
    next(button for button in page.button if button.label.startswith(label)).click()
    page = rerun(page)
    if runner := running(workspace()):
        assert runner.done.wait(60)
    return rerun(page)


def editing(experiment, **session):
    workspace().put("experiment-draft", "current", experiment)
    return open_page("experiments", **session)


def test_with_an_empty_conversation_two_clicks_give_results_that_outlast_the_session():
    press(press(open_page("experiments"), "Open"), "Run 24 trials")
    page = open_page("experiments")
    shown = html_of(page) + verdict_on(page)
    assert "Only a real model can say which is better" in shown
    assert "say nothing about a real model" in shown
    assert "<ins>Answer in at most 5 words.</ins>" in shown


def test_an_experiment_is_built_from_the_current_conversation():
    chat = workspace().create(
        Conversation([Message.of("user", "My name is Ada."), Message.of("assistant", "Hi")])
    )
    page = press(open_page("experiments"), "Start from it")
    assert "send the same request" in html_of(page)
    page.button_group(key="experiment-varied").set_value(["policy"])
    page = rerun(page)
    inputs = (Input("What is my name?", (Expectation("contains", "Ada"),), earlier=draft().inputs),)
    page = editing(replace(draft(), inputs=inputs))
    page = press(rerun(page), "Run")
    run = open_run(workspace(), headings(workspace())[0])
    assert [(row.passed, row.failed) for row in report(run).rows] == [(1, 0), (0, 1)]
    assert "It first fails at turn 2 on input 1." in verdict_on(page)
    assert (len(chat.conversation), len(chat.calls)) == (2, 0)


def test_every_factor_can_be_varied_and_more_than_one_is_warned_of():
    page = editing(plan(), **{"experiment-shared": True})
    factors = list(FACTORS)
    page.button_group(key="experiment-varied").set_value(factors[:8])
    page.button_group(key="experiment-varied-more").set_value(factors[8:])
    page = rerun(page)
    assert draft().varied() == factors
    page.number_input(key="variant-1-temperature").set_value(0.7)
    page = press(page, "Add a variant")
    assert [(each.name, each.temperature) for each in draft().variants] == [("A", 0), ("B", 0.7), ("C", 0.7)]
    assert "More than one thing differs" in html_of(page)


def test_a_bad_expectation_is_named_and_not_run():
    page = editing(plan(expect=(Expectation("pattern", "("),)))
    assert "not valid" in html_of(page)
    press(page, "Run")
    assert headings(workspace()) == []


def test_a_live_run_waits_for_its_estimate_to_be_accepted_and_resumes_after_a_429():
    server = Echo(lambda number: refusal(429) if number == 1 or number > 8 else None)
    page = press(editing(plan(6), access=server.access()), "Run 12")
    assert "Estimated cost: $" in html_of(page)
    assert server.requests == []
    page.slider[0].set_value(1)
    page = press(page, "Send them")
    assert "5 of 12 trials are not finished" in html_of(page)

    refreshed = open_page("experiments")
    next(button for button in refreshed.button if button.label == "Run the rest").click()
    assert "Switch to a real model" in html_of(rerun(refreshed))

    again = Echo()
    page = press(press(open_page("experiments", access=again.access()), "Run the rest"), "Send them")
    assert len(again.requests) == 5
    assert "B wins" in verdict_on(page)


def test_a_prompt_edited_just_before_a_click_is_the_one_that_is_used():
    page = editing(plan())
    page.text_area(key="variant-1-system").set_value("gamma")
    page.button(key="variant-A-remove").click()
    page = rerun(page)
    assert draft().variants == (Variant("B", system="gamma"),)
    bound_widget(page.text_area, "variant-0-system").set_value("delta")
    press(page, "Run 3 trials")
    assert open_run(workspace(), headings(workspace())[0]).experiment.variants[0].system == "delta"


def test_a_restored_draft_that_is_past_the_limits_is_not_opened():
    assert editing(plan(filler=10**9)).button[0].label == "Start"


def test_a_factor_switched_off_and_on_keeps_each_variants_value_even_after_a_refresh():
    page = editing(plan())
    rerun(page.button_group(key="experiment-varied").set_value([]))
    assert draft().variants[1].system is None
    rerun(open_page("experiments").button_group(key="experiment-varied").set_value(["system"]))
    assert draft().variants == plan().variants


def test_a_variant_that_is_renamed_while_its_prompt_is_off_keeps_that_prompt():
    page = rerun(editing(plan()).button_group(key="experiment-varied").set_value([]))
    page = rerun(page.text_input(key="variant-1-name").set_value("Short"))
    rerun(page.button_group(key="experiment-varied").set_value(["system"]))
    assert draft().variants[1] == Variant("Short", system="beta")


def test_undo_brings_back_what_was_removed_but_not_over_another_tabs_work():
    page = press(editing(plan()), "Remove all")
    page = rerun(page.button(key="variant-B-remove").click())
    page = press(press(page, "Undo"), "Undo")
    assert draft() == plan()
    page = press(page, "Remove all")
    workspace().put("experiment-draft", "current", plan(name="Theirs"))
    undo = next(button for button in page.button if button.label == "Undo")
    assert "another tab" in html_of(rerun(undo.click()))
    assert draft().name == "Theirs"


def test_a_refused_file_is_named_and_does_not_take_a_good_one_with_it():
    page = editing(plan(0))
    files = [("bad.png", b"No image", "image/png"), ("good.csv", b"input\nOne\nTwo\n", "text/csv")]
    said = html_of(rerun(page.file_uploader[0].set_value(files)))
    assert [each.text for each in draft().inputs] == ["One", "Two"]
    assert "bad.png was not added. It is not a PNG" in said
    assert "Read 2 inputs from good.csv" in said


def test_files_that_are_uploaded_together_are_one_step_to_undo():
    page = editing(plan())
    files = [(f"{name}.csv", f"input\n{name}\n".encode(), "text/csv") for name in ("Alpha", "Beta")]
    page = rerun(page.file_uploader[0].set_value(files))
    assert [each.text for each in draft().inputs[-2:]] == ["Alpha", "Beta"]
    press(page, "Undo")
    assert draft() == plan()


def test_a_file_that_was_opened_cannot_come_back_in_its_box_and_replace_the_draft():
    page = open_page("experiments")
    first = page.file_uploader[0]
    rerun(first.set_value(("saved.yaml", write_experiment(plan(1)).encode(), "text/yaml")))
    rerun(next(button for button in page.button if button.label == "New").click())
    (again,) = (box for box in page.file_uploader if box.label == first.label)
    assert again.id != first.id


def test_an_unfinished_experiment_is_saved_and_reopened_but_not_run():
    unfinished = plan(0, variants=(Variant("A", role="user"), Variant("B", role="system")))
    saved = write_experiment(unfinished).encode()
    page = open_page("experiments")
    rerun(page.file_uploader[0].set_value(("saved.yaml", saved, "text/yaml")))
    assert draft() == unfinished
    with pytest.raises(InputError, match="inputs: there are none"):
        read_experiment(saved)
