format: 1
id: three-roles
title: Three roles, three jobs
about: Move a repeated instruction into the system message, and see how providers package it.
controls: [protocols]
models: ["openai:gpt-6-luna", "anthropic:claude-sonnet-5-5", "gemini:gemini-3.8-flash"]
messages:
  - system: You answer questions for a station's departure board.
  - user: Use capital letters. The train leaves at 9:15.
    assistant: NOTED.
predict:
  question: An app adds the same instruction to every user message. How many copies does the tenth call carry?
  options: [One, Ten, "None: the model has learned it by then"]
  answer: 2
  why: Each copy stays in the history, and the whole history is sent again.
steps:
  - do: Do as this app does, and repeat the rule. Send `Use capital letters. When does the train leave?`
    hint: Keep the words "capital letters" in your message.
    show:
      - say: Use capital letters. When does the train leave?
    check:
      - message_has: [capital letter, capitals, caps, upper]
        missing: Your message should repeat the rule, “Use capital letters.”
    then: The rule is in the payload once for each **user** message that repeats it. The **assistant** messages are the model's own past replies.
  - do: >-
      Say it once. With the pencil, add `Use capital letters.` to the **system** message, and take it out
      of both user messages. Then ask `When does the train leave?`
    hint: The pencil is at the top right of each message. Deleting a user message also gets rid of its copy.
    show:
      - system_prompt: You answer questions for a station's departure board. Use capital letters.
      - delete: [capital, caps, upper]
        role: user
      - delete: [NOTED, TRAIN]
        role: assistant
      - add: {user: "The train leaves at 9:15.", assistant: NOTED.}
      - say: When does the train leave?
    check:
      - request_has: [capital letter, capitals, caps, upper]
        role: [system, developer]
        missing: The system message does not have the rule. Edit message 1, add “Use capital letters.” and ask again.
      - request_lacks: [capital letter, capitals, caps, upper]
        role: user
        missing: A user message still repeats the rule. Edit it out, then ask again.
      - reply_lacks: [a, e, i, o, u]
        match_case: true
        missing: The reply is not in capitals. Write the rule in message 1 as “Use capital letters.” and ask again.
    then: Still in capitals, from one copy. Memory policies never trim the system message, so the rule lasts.
    otherwise: >-
      The rule is now sent once, and memory policies never trim the system message. This model did not keep to
      capitals: a role makes a behaviour likely, and no more.
    notes: Rules go in system, the person's words in user, and the model's replies in assistant. Your app writes all three.
  - do: Set **Model**, above the messages, to the Anthropic or the Gemini one, and ask again.
    hint: The mock still answers. Only the packaging changes.
    show:
      - setup: {model: "anthropic:claude-sonnet-5-5"}
      - say: When does the train leave?
    check:
      - protocol: [anthropic, gemini]
        missing: That went in OpenAI's shape. Choose another Model, then send a message.
      - request_has: [capital letter, capitals, caps, upper]
        role: system
        missing: The rule is no longer in the system message. Put it back, and ask again.
    then: >-
      Scroll to the top of the payload: the system text has left the list for a field of its own.
      Press **All four protocols** to see the shapes side by side.
    notes: Open All four protocols. Gemini calls the assistant "model"; neither it nor Anthropic keeps the system prompt in the list.
takeaway: >-
  System holds your standing rules, user holds what the person said, and assistant holds what the model
  said. Providers spell them differently, and the jobs stay the same.
notes: Ask where your own product keeps its instructions, and whether any is sent twice.
