format: 1
id: one-sequence
title: One sequence of tokens
about: Chat templates, token boundaries, and what a base model would be given.
controls: [add]
setup:
  mock: {words_per_second: 40}
messages:
  - system: You are a helpful assistant.
predict:
  question: You send a system message and a user message. What does the model itself read?
  options:
    - The JSON, as it was sent
    - Two separate inputs, one of them protected
    - One run of tokens, with markers between the speakers
  answer: 3
  why: The server flattens the list with a chat template. A role is only a marker in the sequence.
steps:
  - do: A **chat template** turns the list of messages into the one text that a model reads. Send `Hello`, and watch two of them at the top right.
    hint: Any greeting will do. The templates are those of open models, since hosted ones are not public.
    view: prompt
    templates: [chatml, gemma]
    show:
      - say: Hello.
    check:
      - messages: {at_least: 1}
        role: [system, developer]
        missing: The system message was not sent. Bring it back with Undo or Add message, and send again.
    then: Each template makes one text, with dark **markers** between speakers. Gemma has no system marker, so the system text joins your turn.
    notes: Both end with an open turn for the assistant. Replying is just continuing the text from there.
  - do: Send `My order is ZX-4821973, unbelievably.` to see how text is cut into tokens.
    hint: Any message with a number in it will do.
    view: tokens
    show:
      - say: My order is ZX-4821973, unbelievably.
    check:
      - message_has: ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"]
        missing: Put a long number or an id in your message.
    then: Each coloured piece is one token, with its id beneath. A common word is one piece; a long number is several. The model reads only the ids.
    notes: This is why models miscount letters and slip when they copy long ids, and why cost is not counted in words.
  - do: Send an unfinished sentence, with no full stop, such as `The capital of France is`
    hint: End on a word, as if you had been interrupted.
    view: prompt
    templates: [base, chatml]
    show:
      - say: The capital of France is
    check:
      - message_lacks: [".", "?", "!", "。", "？"]
        missing: Leave the sentence unfinished, with no full stop or question mark.
      - message_has: [a, e, i, o, u, 是]
        missing: Send the start of a sentence, in words.
    then: >-
      A **base** model gets the bare text, and would carry on your sentence. An **instruct** model gets
      the markers that it was trained on, and answers in a turn of its own.
    notes: Press "Run a base and an instruct model", above the two texts, to see both happen.
  - do: A model writes one token at a time. Send `Describe a train journey.` and watch the reply arrive.
    hint: Any request for a few sentences will do. The chart's **Time** view has the figures.
    show:
      - say: Describe a train journey.
    check:
      - message_has: [describe, tell, explain, write, story]
        missing: Ask for a few sentences, as in “Describe a train journey.”
    then: >-
      With **streaming**, you saw the first token after {first_token_seconds} seconds. An app that waits for the
      whole reply would have shown nothing for {reply_seconds} seconds. The tokens and the cost are the same.
takeaway: >-
  Roles, turns and instructions all end up in one sequence of tokens, which the model continues.
  Nothing but training makes it treat one part differently from another.
notes: The next four lessons follow from this one. If it is all one sequence, parts can compete, and data can pose as an order.
