format: 1
id: repair-the-bot
title: "Challenge: repair the support bot"
about: It forgets its customers and costs too much. Fix both, any way you like.
setup:
  model: openai:gpt-6.1-terra
  policy: window:3
  roles_off: [assistant]
controls: [memory, roles]
board:
  order number: "73915"
  town: Troms
  return period: "45"
messages:
  - system: You are the support assistant of an outdoor shop. The return period is 45 days.
  - system: >-
      About us. The shop began as a market stall with two tents and a borrowed van, and grew through word of
      mouth among walkers who liked being told what they did not need. Over the years came a proper
      shop, a printed catalogue, a repair bench and at last a website. Through all of it the founders held
      to the belief that good kit should outlast its owner's knees. The brand stands for adventure,
      authenticity, community, craft and care. Its voice is warm without gushing, expert without lecturing,
      and playful without being silly. Its colours are moss, slate and ember. Its logo shows a lark above a
      ridge, and was drawn on a napkin during a wet weekend in the hills. Every spring the staff walk a
      coast path together, and every autumn they plant trees. The newsletter has won a regional award, and
      the shop's dog has an account of his own with more followers than the shop. The coming years will
      bring new ranges, new partners and new ways to delight everyone who loves the open air as much as the
      founders did on that first windy morning at the market. The mission is to inspire, equip and
      accompany every explorer on every journey. The vision is a world with more mud on its boots. The
      values are printed on the staff mugs, on the wall of the warehouse and on the side of the van, which
      has since been bought from its lender and given a fresh coat of moss green. The anniversary party
      had a ceilidh band, a cake shaped like a rucksack and a speech that everyone agreed was too long.
  - user: My order number is 73915.
    assistant: Thank you, I have it.
  - user: I live in Tromsø.
    assistant: Noted.
  - repeat: 6
    user: What about step {n} of pitching the tent?
    assistant: >-
      For step {n}, lay everything out on flat ground with the door away from the wind. Follow the picture
      sewn into the bag, matching each pole to the sleeve of its own colour, and push the poles through
      gently, since pulling parts the sections. Peg the corners loosely at first, and tighten them at the end.
predict:
  question: This bot forgets the order number. Will sending the full history be enough to repair it?
  options:
    - Yes, that is all it needs
    - It will remember, but cost too much
    - No, it will still forget
  answer: 2
  why: Full history keeps the facts along with everything else. The job is to keep the facts alone.
steps:
  - do: See the complaint for yourself. Ask `What is my order number?`
    hint: Change nothing yet. Read the payload, and note what is there and what is not.
    show:
      - say: What is my order number?
    check:
      - message_has: order
        missing: Ask for the order number.
      - request_lacks: "73915"
        missing: The number was in that request. Press Reset to see the bot as it was, and ask before you change it.
    then: It forgot, and still spent {input_tokens} tokens, {system_tokens} of them on system text.
  - do: Two settings are wrong, one above the messages and one under the chat box. Fix both, whatever it costs, and ask `What is my order number?` again.
    hint: Look at **Memory** and **Roles**. The order number and the bot's own replies must both be sent.
    show:
      - setup: {policy: full, roles_off: []}
      - say: What is my order number?
    check:
      - message_lacks: "73915"
        missing: The customer should not have to repeat the number.
      - request_has: "73915"
        via: [opening, summary]
        missing: The message with the order number is still not sent.
      - messages: {at_least: 1}
        role: assistant
        missing: The bot still never sees its own replies. Look under Roles.
      - reply_has: "73915"
        missing: The number is being sent. Now ask for it.
    then: It remembers, for {month_usd} a month at 1,000 such turns a day.
  - do: Now get the same answer for at most **$12 a month**, at 1,000 such turns a day. Limit **Memory**, and scroll up to cut what does no work. The 45-day return period must stay in the system text.
    hint: >-
      The limit buys about 330 input tokens. Does the bot need message 2? Then try pins with a small
      window, or *Retrieval* with 300 tokens.
    show:
      - switch_off: About us
      - setup: {policy: "retrieve:300"}
      - say: What is my order number?
    check:
      - message_lacks: "73915"
        missing: The customer should not have to repeat the number.
      - reply_has: "73915"
        missing: The reply does not give the order number. Make sure that it is sent, and ask for it.
      - request_has: "73915"
        via: [opening, summary]
        missing: The number was sent only because a recent message repeats it, so it will be lost again. Keep the customer's first message.
      - cost_usd: {at_most: 0.0004}
        missing: That turn comes to {month_usd} a month, counting any call for a summary. Its request had {input_tokens} tokens, {system_tokens} of them system text. The limit is $12.
      - request_has: "45"
        role: [system, developer]
        missing: The return period has gone from the system text. Put “The return period is 45 days.” back, with Undo or the pencil.
      - messages: {at_least: 1}
        role: assistant
        missing: None of the bot's replies was sent, so it could not follow a conversation.
      - policy: [window, tokens, lru, summary, retrieve, hybrid]
        missing: That is cheap today, but nothing stops it from growing. Choose a memory policy with a size.
    then: The same answer for {month_usd} a month, where the step before took {before.month_usd}.
    notes: Let people work in pairs, and compare repairs. Pins and retrieval both pass. A summary this small needs a call of its own on most turns, which costs too much.
  - do: A repair must hold for the next question too. Ask `Where do I live?`, within the same limit.
    hint: If you pinned only the order number, there is another fact to keep.
    show:
      - say: Where do I live?
    check:
      - message_lacks: Troms
        missing: The customer should not have to repeat the town.
      - reply_has: Troms
        missing: The reply does not give the town. Make sure that it is sent, and ask “Where do I live?”
      - cost_usd: {at_most: 0.0004}
        missing: That turn comes to {month_usd} a month. The limit is $12.
      - request_has: Troms
        via: [opening, summary]
        missing: The town was sent only because a recent message repeats it, so it will be lost again. Keep the customer's own message.
      - request_has: "45"
        role: [system, developer]
        missing: The return period has gone from the system text. Put “The return period is 45 days.” back, with Undo or the pencil.
    then: The town came from the start of the conversation too, for {month_usd} a month.
takeaway: >-
  Read the payload, cut what does no work, and choose what to keep on purpose. Then test with the
  questions that your users will really ask.
notes: To finish, import one of your team's own transcripts into Compare and ask the same of it.
