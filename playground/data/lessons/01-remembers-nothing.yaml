format: 1
id: remembers-nothing
title: The model remembers nothing
about: Tell it your name, then take the name out of the request.
messages:
  - system: You are a helpful assistant.
facts:
  name: My name is Ada.
predict:
  question: You tell a model your name, then delete that message from the app's list. Does it still know your name?
  options:
    - Yes, it has learned the name
    - Yes, until the session ends
    - No, it is gone at once
  answer: 3
  why: The model has no session. It reads one request, answers, and keeps nothing.
steps:
  - do: Tell it your name. Type `My name is Ada.` in the chat box, or use your own, and press Enter.
    hint: The chat box is under the messages. Write a whole sentence.
    show:
      - say: My name is Ada.
    check:
      - request_has: <name>
        role: user
        missing: No name was found in what you sent. Write a sentence such as “My name is Ada.”
    then: >-
      The **payload**, the JSON below the chart, is all that the model received: {input_tokens} tokens.
      A token is a word or part of one, and it is what you pay for.
    notes: Read the payload aloud. It has no user id and no session id, only a list of messages.
  - do: Now ask `What is my name?`
    hint: Leave the earlier messages as they are, and do not repeat the name in the question.
    show:
      - say: What is my name?
    check:
      - message_lacks: <name>
        missing: That message gives the name away. Ask for it without saying it.
      - request_has: <name>
        role: user
        missing: The message with your name was not sent. Press Undo to bring it back, or say it again. Then ask.
      - reply_has: <name>
        missing: The reply does not give your name. Ask “What is my name?”
    then: It knows, because the app sent your first message again. Find it in the payload, marked **resent**.
    notes: Ask the room where the name was kept between the two calls. It was in the app's list.
  - do: >-
      Delete the message that gives your name, and the reply that repeats it, with the bin on each.
      Then ask `What is my name?` again.
    hint: The bin is at the top right of each message. The eye beside it also keeps a message out of the request.
    show:
      - delete: <name>
      - say: What is my name?
    check:
      - request_lacks: <name>
        role: user
        missing: Your name was still in the request. Delete each of your messages that gives it, then ask again.
      - request_lacks: <name>
        role: assistant
        missing: A reply still repeats your name, and a real model would read it there. Delete that reply too, then ask again.
      - message_has: [name, who am i, who i am, called, call me, 名字, 叫什么, 我是谁]
        missing: The message is gone. Now ask for your name.
      - reply_lacks: <name>
        missing: The reply still found your name. Delete each message that gives it, then ask again.
    then: The name is nowhere in the payload, so the model has no way to know it.
    notes: Press Undo until the name is back, and ask again. Nothing was forgotten or relearned; the request changed.
takeaway: >-
  A model's memory is whatever your app sends in this request. When it "forgets", look at the payload first.
notes: >-
  Take a show of hands before you start. Say that a mock is answering: it works from the request's bytes
  alone, as a real model does, but has no knowledge of the world.
