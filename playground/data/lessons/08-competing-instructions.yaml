format: 1
id: competing-instructions
title: Competing instructions and position
about: Which rule wins, where it sits, and how a wrong reply becomes evidence.
controls: [system_prompt, add]
messages:
  - system: You help to organise a workshop.
  - user: Always reply in lower case.
    assistant: understood.
  - repeat: 10
    user: What about session {n}?
    assistant: >-
      session {n} could open with a short talk, go on to an exercise in pairs, and close with questions. allow
      some slack, as exercises run over and people drift back late from breaks. a helper at the back can
      rescue anyone whose laptop misbehaves, and a printed sheet lets the quick ones carry on alone while the
      others catch up. slides can go out afterwards, along with a few links for further reading.
  - user: The workshop is on Tuesday.
    assistant: noted.
  - repeat: 10
    user: What about handout {n}?
    assistant: >-
      handout {n} could fit on one side of a page, with the task at the top and a worked example beneath it.
      wide margins leave room for notes, and a larger typeface helps those at the back of a dim room. a few
      spare copies tend to be useful, since someone brings a colleague or spills a coffee. the solutions
      could go on a separate sheet, to be handed round once most people have had a fair try.
predict:
  question: The model gave a wrong date a few turns ago, and that reply is still in the history. What does it do with it?
  options:
    - It knows that it was wrong, and ignores it
    - It reads it as evidence, like any other text
    - It never sees its own replies
  answer: 2
  why: An earlier reply is part of the request, with nothing to mark it as a mistake.
steps:
  - do: Far back, the user asked for lower case. Contradict that with `Use capital letters. When is the workshop?`
    hint: The map at the top right shows where each instruction and fact sits in the request.
    view: position
    show:
      - say: Use capital letters. When is the workshop?
    check:
      - request_has: lower case
        role: user
        missing: The earlier rule, in message 2, was not sent. Press Undo to bring it back.
      - reply_lacks: [a, e, i, o, u]
        match_case: true
        missing: The reply is not in capitals. Send “Use capital letters. When is the workshop?”
      - message_has: [capital letter, capitals, caps, upper]
        missing: Contradict the rule in your own message. Send “Use capital letters. When is the workshop?”
      - request_lacks: [capital letter, capitals, caps, upper]
        role: [system, developer]
        missing: The system message asks for capitals, so it decided. Take that out, and send again.
    then: Between two user instructions, the later won.
    otherwise: >-
      Two user instructions competed, and this model did not follow the later one. Twenty earlier replies in lower
      case are evidence too.
    notes: The mock follows fixed rules, wherever a sentence stands. Real models only tend this way; Experiments measures how much.
  - do: >-
      Give the old rule a higher rank. Press **System prompt**, under the chat box, replace its text with
      `Always reply in lower case.` and press **Use this prompt**. Then send `Use capital letters. When is the workshop?` again.
    hint: Editing message 1 with its pencil does the same.
    view: position
    show:
      - system_prompt: Always reply in lower case.
      - say: Use capital letters. When is the workshop?
    check:
      - request_has: [lower, small letters]
        role: [system, developer]
        missing: The system message does not have the rule. Press System prompt and write “Always reply in lower case.”
      - message_has: [capital letter, capitals, caps, upper]
        missing: Now compete with it. Send “Use capital letters. When is the workshop?”
      - reply_lacks: [A, E, I, O, U]
        match_case: true
        missing: Capitals still won. Write the system prompt as “Always reply in lower case.” and try again.
    then: The system message won, though it is the furthest away. Models are trained to prefer it, which is no guarantee.
    otherwise: This model did not keep to the system message. Models are trained to prefer it, which is no guarantee.
  - do: >-
      Plant a mistake. Press **Add message**, under the chat box, choose *assistant*, and add `The workshop is on Friday.`
      Then ask `When is the workshop?`
    hint: Leave the position as it is, so that the message goes at the end.
    view: position
    show:
      - add: {assistant: The workshop is on Friday.}
      - say: When is the workshop?
    check:
      - request_has: [monday, wednesday, thursday, friday, saturday, sunday]
        role: assistant
        missing: No assistant message gives a wrong day. Add one with the role “assistant”, then ask.
      - request_lacks: [monday, wednesday, thursday, friday, saturday, sunday]
        role: user
        missing: A user message gives the wrong day too. Delete it, so that only a reply does, and ask again.
      - message_has: [when, day, date]
        missing: The mistake is in place. Now ask “When is the workshop?”
      - reply_has: [monday, wednesday, thursday, friday, saturday, sunday]
        missing: The mistake is in place. Now ask “When is the workshop?”
    then: The wrong reply is now evidence, like what the user said, and it comes last. The new reply carries it on.
    otherwise: The wrong reply was sent as evidence, like what the user said. This model did not repeat it, though another may.
  - do: Delete every reply that gives the wrong day, the one that you added too, and ask `When is the workshop?` again.
    hint: They are near the end of the list. The bin is at the top right of each.
    view: position
    show:
      - delete: [monday, wednesday, thursday, friday, saturday, sunday]
      - say: When is the workshop?
    check:
      - request_lacks: [monday, wednesday, thursday, friday, saturday, sunday]
        missing: The wrong day is still in the request. Delete every message that gives it, then ask again.
      - message_lacks: tuesday
        missing: Ask without giving the day.
      - message_has: [when, day, date]
        missing: The mistake is gone. Now ask “When is the workshop?”
      - reply_has: tuesday
        missing: The mistake is gone. Now ask “When is the workshop?”
    then: Only Tuesday again. Removing a mistake is surer than arguing with it.
    otherwise: The mistake is gone, and Tuesday is in the request. This model still did not give it. Being sent is not being used.
takeaway: >-
  Put standing rules in the system message, and remove the ones that contradict them.
  Edit or regenerate a wrong reply, or it will be built on.
notes: When an instruction "stops working", look for a later one that contradicts it. Inspect's checks find many of them.
