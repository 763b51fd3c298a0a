format: 1
id: silent-bugs
title: Two bugs that raise no error
about: Sending only the latest message, and forgetting to append the reply.
setup:
  policy: latest
controls: [memory, roles]
messages:
  - system: You plan trips.
  - user: I am going to Lisbon in March.
    assistant: A good month for walking. How can I help?
predict:
  question: A travel app has a bug, and sends only the newest message. The user asks what to pack. What happens?
  options:
    - The provider returns an error
    - A normal reply comes back, with no idea of the trip
    - The provider fills in the earlier messages
  answer: 2
  why: A request with one message is valid. The provider cannot know that there were others.
steps:
  - do: This app has the bug already. Ask `What should I pack?`
    hint: Leave **Memory** on *Latest message only*, and do not name the city.
    show:
      - say: What should I pack?
    check:
      - request_lacks: Lisbon
        missing: Lisbon was in that request. Keep Memory on “Latest message only”, and ask without naming it.
      - message_has: [pack, bring, take, wear]
        missing: Ask what to pack.
    then: No error, and no Lisbon. The trip is on your screen, but the payload has only {messages} messages.
    notes: The screen and the request are two different lists. Users see the first; the model sees the second.
  - do: Fix it. Set **Memory**, above the messages, to *Full history*, and ask `What should I pack?` again.
    hint: The dimmed messages turn solid once they will be sent.
    show:
      - setup: {policy: full}
      - say: What should I pack?
    check:
      - message_lacks: Lisbon
        missing: Users will not repeat themselves. Ask without naming the city.
      - request_has: Lisbon
        missing: The trip was still not sent. Set Memory to “Full history”, then ask again.
      - message_has: [pack, bring, take, wear]
        missing: The trip is being sent now. Ask what to pack.
    then: The same question now travels with the trip, so the model can tell what it is about.
  - do: >-
      Now plant the second bug. Press **Roles**, under the chat box, select *assistant* to leave it out,
      and press **Done**. Send `Give me three ideas.` and then `Which was the second one?`
    hint: This is an app that shows each reply but never adds it to its list.
    show:
      - setup: {roles_off: [assistant]}
      - say: Give me three ideas.
      - say: Which was the second one?
    check:
      - messages: {at_most: 0}
        role: assistant
        missing: Replies were still being sent. Press Roles, select “assistant”, and ask again.
      - request_has: Lisbon
        missing: That is the first bug again. Set Memory to “Full history”.
      - earlier_has: 2. Birch
        missing: The bug is planted. Send “Give me three ideas.” and then ask which was the second one.
      - message_has: [first, second, third, last, 1st, 2nd, 3rd, number]
        missing: Now ask “Which was the second one?”
    then: It cannot see its own list. The payload has your questions, one after another, and no answers.
    notes: A real model often hides this bug by answering all the old questions again, or by making up a new list.
  - do: Under **Roles**, let *assistant* back in, and ask `Which was the second one?` again.
    hint: Click *assistant* a second time to clear it.
    show:
      - setup: {roles_off: []}
      - say: Which was the second one?
    check:
      - messages: {at_least: 1}
        role: assistant
        missing: Replies are still left out. Press Roles, clear “assistant”, and ask again.
      - reply_has: of the list
        missing: The reply picks nothing from a list. Send “Give me three ideas.” and then ask which was the second.
    then: With its reply in the request, it can point into it.
takeaway: >-
  Append the user's message, send the list, append the reply. Miss a part and nothing fails: the model
  only seems stupid. Test the request that your code builds.
notes: Both bugs pass any test that sends a single message. Ask who has a test that sends two.
