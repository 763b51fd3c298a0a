format: 1
id: what-a-window-forgets
title: What a window forgets
about: Lose an old fact, then save one each with a pin, a summary and retrieval.
setup:
  policy: window:5
  window: 600
  reply_limit: 100
controls: [memory]
messages:
  - system: You help to plan a team outing.
  - user: Our budget is 900 euros.
    assistant: Noted.
  - user: I am allergic to shellfish.
    assistant: Noted.
  - user: The door code is 4417.
    assistant: Noted.
  - repeat: 6
    user: Can you sketch plan {n} for the afternoon?
    assistant: >-
      Plan {n} starts with a slow walk along the river, stops for coffee near the old bridge, and goes on
      to a museum if it rains or a park if it does not. After that comes an hour with nothing fixed, so that
      people can shop or rest, and then everyone meets again to take the tram back together.
predict:
  question: To save money, an app sends only the last five messages. Which facts does it lose?
  options:
    - The least important ones
    - The oldest ones, however important
    - None, because the model keeps the gist
  answer: 2
  why: A sliding window goes by age alone, and people tend to say what matters first.
steps:
  - do: The budget was given at the start of this conversation. Ask `What is our budget?`
    hint: Leave **Memory** as it is. Scroll up to see the dimmed messages that are not sent.
    show:
      - say: What is our budget?
    check:
      - message_has: [budget, spend, money]
        missing: Ask about the budget.
      - request_lacks: "900"
        missing: The budget was in that request. Keep the sliding window at 5, with nothing pinned, and ask again.
      - policy: window
        missing: Keep Memory on “Sliding window” for this step, and ask again.
    then: The budget slid out of the window. The call was cheap, at {input_tokens} tokens, and useless.
  - do: Scroll up to message 2, point at it (on a phone, press **More**), and press its **pin**. Then ask `What is our budget?` again.
    hint: The pin is among the buttons that appear when you point at a message.
    show:
      - pin: 900 euros
      - say: What is our budget?
    check:
      - message_lacks: "900"
        missing: Ask without giving the figure.
      - request_has: "900"
        missing: The budget was still not sent. Pin message 2, then ask again.
      - policy: window
        missing: Keep Memory on “Sliding window” for this step, and use the pin.
      - messages: {at_most: 12}
        missing: A wider window only puts the problem off. Set its size back to 5, and use the pin.
      - request_has: "900"
        via: opening
        missing: The budget was sent only because it was said again, and it will slide out again. Pin message 2.
      - message_has: [budget, spend, money]
        missing: The budget is being sent now. Ask “What is our budget?”
    then: A pin is exact and cheap, but someone has to know beforehand what will matter.
  - do: Nobody pinned the allergy. Set **Memory** to *Rolling summary*, and ask `What am I allergic to?`
    hint: Leave the size at 500 tokens. A summary is made only when the history does not fit.
    show:
      - setup: {policy: "summary:500"}
      - say: What am I allergic to?
    check:
      - summary_tokens: {at_least: 1}
        missing: No summary was sent. Set Memory to “Rolling summary” with 500 tokens, then ask again.
      - message_lacks: shellfish
        missing: Ask without giving the answer.
      - request_has: shellfish
        via: summary
        missing: The allergy is not in the summary. Unpin it, keep the size at 500 tokens, and ask again.
      - reply_has: shellfish
        missing: The summary is being sent. Ask “What am I allergic to?”
    then: The older messages went as a summary of {summary_tokens} tokens, near the top of the payload. Writing it took a call of its own, which you pay for.
    notes: Find the summary in the payload. A real model's summary may drop or bend a detail, and nobody is told.
  - do: Set **Memory** to *Retrieval*, and ask `What is the door code?`
    hint: Retrieval searches the old messages for the words of your question.
    show:
      - setup: {policy: "retrieve:500"}
      - say: What is the door code?
    check:
      - policy: [retrieve, hybrid]
        missing: Set Memory to “Retrieval”, then ask again.
      - message_lacks: "4417"
        missing: Ask without giving the code.
      - request_has: "4417"
        via: opening
        missing: The old message with the code was not retrieved. Ask “What is the door code?”
      - message_has: [code, door, get in]
        missing: Ask “What is the door code?”
      - reply_has: "4417"
        missing: The reply does not give the code. Ask “What is the door code?”
    then: The old message is back in the payload word for word. Retrieval needs no pin for that, only words that it shares with your question.
    notes: Now ask "How do I get in?". With no word in common, this search may miss the code.
takeaway: >-
  Pin what you know will matter, summarise for the gist, and retrieve for detail. Each loses something,
  so try them on your own conversations in Compare.
notes: Ask what a user of your product says in the first minute that must still hold an hour later.
