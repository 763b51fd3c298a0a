format: 1
id: every-turn-pays
title: Every turn pays for all before it
about: Growth, a long system prompt, a transcript that the provider stores, and overflow.
setup:
  model: openai-responses:gpt-6.1-terra
  mock: {length: medium}
takes_own_prompt: true
controls: [window, stored_transcript]
messages:
  - system: >-
      You are the support assistant of a bicycle shop with three branches and a workshop. You help customers to
      choose a bicycle, book a repair, and follow an order. Be friendly and concrete. When you need an order
      number or the model of a bicycle, ask for it. Opening hours are nine to six, and ten to four on Saturday.
      Delivery is free above 80 euros and takes three working days. If a customer is upset or asks for a person,
      offer a call from the branch on the same day.
  - enabled: false
    system: >-
      Shop handbook. Greet each customer once, and then get to the point. Find out which bicycle they ride
      before you suggest a part, since chains, cassettes and brake pads differ between models. A standard
      service covers brakes, gears, tyres and a safety check, and takes two working days. A full service adds
      bearings, cables and wheel truing, and takes four. Punctures are mended while the customer waits,
      unless the workshop is full. Electric bicycles go to the workshop only with their battery, charger and
      key. We do not open batteries or alter speed limits. A quote holds for thirty days, and the mechanic
      rings before doing any work beyond it. A finished bicycle is stored free for two weeks, and after that
      for a small daily fee. New bicycles have a free check after six weeks, when the cables have stretched.
      Frames are guaranteed for five years and parts for one, except for tyres, chains, pads and anything
      else that wears with use. Unused parts can be returned in their packaging with a receipt. Helmets
      cannot be returned once they have left the shop, because damage to them may be invisible. Test rides
      need an identity card and last up to half an hour. Hire bicycles come with a lock, lights and a pump,
      and are due back an hour before closing. When a customer reports failing brakes, a cracked frame or a
      swollen battery, tell them to stop riding and bring it in. Pass complaints about an injury or a
      payment to the manager the same day.
predict:
  question: The provider offers to store the transcript, so that you upload only the new message. What happens to the input that you are billed for?
  options:
    - It shrinks to the new message
    - It stays the whole conversation
    - It becomes free
  answer: 2
  why: The model still reads the whole conversation on every call, wherever it was kept.
steps:
  - do: Send three short messages, one after another, such as `One`, `Two` and `Three`. Message 1, the system prompt, goes out with each. Ignore the dimmed handbook for now.
    hint: Watch the chart. Each bar is one call.
    turns: 3
    show:
      - say: Hello.
      - say: My bicycle is green.
      - say: Thank you.
    check:
      - request_lacks: Shop handbook
        missing: Leave the handbook, message 2, switched off for now.
    then: Each call is larger than the last, as the chart shows. Of that call's {input_tokens} tokens, {resent_tokens} had been sent before. The figures above the chart show what a month of such chats would cost.
    notes: Each call grows by a steady amount, so the total grows with the square of the number of turns.
  - do: Message 2 is a long handbook, switched off. Scroll up, switch it on with its eye, and send `Hello`.
    hint: The eye is at the top right of the message.
    show:
      - switch_on: Shop handbook
      - say: Hello.
    check:
      - request_has: Shop handbook
        role: [system, developer]
        missing: The handbook was not sent. Switch message 2 on, then send again.
    then: The call went from {before.input_tokens} tokens to {input_tokens}, and from {before.month_usd} to {month_usd} a month at 1,000 a day. Every later call pays for the handbook too.
  - do: Turn on **Provider stores the transcript**, above the messages, and send `Thank you` and then `Goodbye`.
    hint: The first gives the provider the transcript. The second can refer to it.
    show:
      - setup: {stored_transcript: true}
      - say: Thank you.
      - say: Goodbye.
    check:
      - body_has: '"store":true'
        missing: Turn on “Provider stores the transcript”, then send.
      - body_has: '"previous_response_id":'
        missing: The provider has the transcript now. Send one more message.
    then: The payload has shrunk to your new message and an id. You were still billed for {input_tokens} input tokens.
    notes: Put the tiny payload beside the tall bar. Storage saves upload, and nothing else.
  - do: A model can read only so much. Set **Context size** to *500*, and send once more.
    hint: Real windows are far larger. A small one shows now what a long conversation meets later.
    show:
      - setup: {window: 500, reply_limit: 100}
      - say: Hello.
    check:
      - outcome: refused
        missing: That request fitted. Set Context size to 500, keep the handbook on, and send again.
    then: Refused. The request's {input_tokens} tokens and the room for a reply must both fit in the window.
takeaway: >-
  You pay for the system prompt and the whole history on every call, until they no longer fit.
  So every chat app needs a rule for what to leave out.
notes: Point at the cost of a month, and press the volume beside it to enter your own.
