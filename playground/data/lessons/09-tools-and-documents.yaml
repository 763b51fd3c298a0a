format: 1
id: tools-and-documents
title: Tools and documents are more tokens
about: Definitions, results and passages all travel in the request.
controls: [extras]
messages:
  - system: You are the support assistant of an outdoor shop.
predict:
  question: You give the model a weather tool, and the user only says hello. Does the tool add to the cost?
  options:
    - No, only when it is called
    - Yes, on every call
    - Once, when it is registered
  answer: 2
  why: Nothing is registered. The model knows of a tool only because its definition is in the request.
steps:
  - do: Send `Hello`, to see what a plain call takes.
    hint: Leave the tools off for now.
    show:
      - say: Hello.
    check:
      - tool_tokens: {at_most: 0}
        missing: A tool was on. Switch it off under the button above the messages, and send again.
    then: That took {input_tokens} input tokens.
  - do: Press **Tools, documents, guards**, switch on *get_weather*, close the panel, and send `Hello` again.
    hint: The button is above the messages. Do not ask about the weather yet.
    show:
      - setup: {tools: {builtin: [get_weather]}}
      - say: Hello.
    check:
      - tool_tokens: {at_least: 1}
        missing: No tool was offered. Switch on get_weather, then send again.
      - body_has: get_weather
        missing: That offered another tool. Switch on get_weather, which the next step needs, and send again.
      - calls: {at_most: 1}
        missing: That used the tool. First send something that does not need it, such as “Hello”.
    then: The tool was never used, and offering it still took {tool_tokens} tokens. Find its definition in the payload.
  - do: Ask `What is the weather in Oslo?`
    hint: Any city will do. The weather is invented.
    show:
      - say: What is the weather in Oslo?
    check:
      - tool_called: get_weather
        missing: The tool was not called. With get_weather on, ask for the weather in a city.
    then: One question took {calls} calls. The model asked for the tool, this app ran it, and everything went again with the result.
    notes: The model runs nothing. It writes a request, and your code decides whether to honour it. The result stays in the history.
  - do: >-
      Press **On: 1 tool**, above the messages, go to **Documents**, and add the sample shop's help pages.
      Close the panel, and ask `How long does a refund take?`
    hint: It is the button that opened the tools. Its label now counts what is on.
    show:
      - documents: sample
      - say: How long does a refund take?
    check:
      - request_has: <passage label=
        missing: No passage was sent. Add the sample shop's help pages, and ask “How long does a refund take?”
      - reply_has: .md#
        missing: The reply cites no passage. Ask “How long does a refund take?”
    then: The app searched the documents and pasted what it found into your message. Look for `<documents>` in the payload.
    notes: This is retrieval-augmented generation. If the search misses, the model never sees the answer.
takeaway: >-
  Tools and documents are text in the request, paid for like any other. Offer only the tools that a
  turn may need, and keep results and passages short.
notes: Watch the colours in the bar at the top right. Each source of tokens has its own.
