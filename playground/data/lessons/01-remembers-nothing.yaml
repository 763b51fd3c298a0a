format: 1
id: remembers-nothing
title: The model remembers nothing
about: Tell it your name, then take the name out of the request.
messages:
  - system: You are a helpful assistant.
facts:
  name: My name is Ada.
predict:
  question: You tell a model your name, then delete every mention of it from the app's list. Does it still know your name?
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
      - message_has: <name>
        missing: No name was found in what you sent. Write a sentence such as “My name is Ada.”
    then: >-
      The JSON under **Payload** is all that the model received: {input_tokens} tokens.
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
      - message_has: [my name, name again, name is, name was, who am i, who i am, called, call me, 名字, 叫什么, 我是谁]
        missing: Ask “What is my name?”
      - reply_has: <name>
        missing: The reply does not give your name. Ask “What is my name?”
    then: It knows, because the app sent your first message again. Find it in the payload, marked **resent**.
    otherwise: The app sent your first message again, marked **resent** in the payload. This model had your name, and did not use it.
    notes: Ask the room where the name was kept between the two calls. It was in the app's list.
  - do: Delete your own message that gives the name, with its bin, and leave the replies. Then ask `What is my name?` again.
    hint: The bin is at the top right of each message. The eye beside it also keeps a message out of the request.
    show:
      - delete: <name>
        role: user
      - say: What is my name?
    check:
      - request_lacks: <name>
        role: user
        missing: Your own message with the name was still in the request. Delete it, then ask again.
      - request_has: <name>
        role: assistant
        missing: The reply that repeats your name has gone too. Press Undo until it is back, and delete only your own message.
      - message_has: [my name, name again, name is, name was, who am i, who i am, called, call me, 名字, 叫什么, 我是谁]
        missing: The message is gone. Now ask for your name.
      - reply_has: <name>
        missing: The message is gone. Now ask for your name.
    then: It still knows. Its earlier reply repeats the name, and replies are resent too. **A reply can carry a fact forward.**
    otherwise: This model did not give your name. It could only have had it from a reply that repeats it, since replies are resent too.
    notes: This is why deleting one message seldom removes a fact, or a pasted password, from a conversation.
  - do: Now delete any reply that repeats the name, and ask `What is my name?` once more.
    hint: Every answer that quotes your name is another copy of it.
    show:
      - delete: <name>
      - say: What is my name?
    check:
      - request_lacks: <name>
        missing: Your name was still in the request. Delete each message that has it, then ask again.
      - message_has: [my name, name again, name is, name was, who am i, who i am, called, call me, 名字, 叫什么, 我是谁]
        missing: The name is gone. Now ask for it.
    then: The name is nowhere in the payload, so the model has no way to know it. A real model may still answer, with a name that it makes up.
    notes: Press Undo until the name is back, and ask again. Nothing was forgotten or relearned; the request changed.
takeaway: >-
  A model's memory is whatever your app sends in this request. When it "forgets", look at the payload first.
notes: >-
  Take a show of hands before you start. The mock only quotes from the request. For a sceptic, choose the
  small model, and press "Why did it say that?" under its answer.
