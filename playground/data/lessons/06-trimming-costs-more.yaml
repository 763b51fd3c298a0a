format: 1
id: trimming-costs-more
title: When trimming costs more
about: A shorter request can cost more, because it misses the prompt cache.
setup:
  model: anthropic:claude-sonnet-5-5
  cache_control: true
  mock: {length: medium}
takes_own_prompt: true
controls: [memory]
messages:
  - system: You review a report, one chapter at a time.
  - repeat: 12
    user: What do you make of chapter {n}?
    assistant: >-
      Chapter {n} makes its case, but takes too long to get there. Open with the finding, and move the method
      to the end, where those who want it will look. The second table repeats the first with different
      rounding, so keep only one. Two claims have no source, and the chart needs units on both axes. The last
      paragraph promises a recommendation that never comes: either make it, or cut the promise. With those
      changes it would be a page shorter and a good deal easier to act on.
predict:
  question: A long conversation is under way. You start dropping its oldest messages, so each request is shorter. What does the next turn cost?
  options: [Less, The same, More]
  answer: 3
  why: The cache serves only an unchanged opening. Dropping the oldest message changes the opening.
steps:
  - do: Send `Thanks` twice, and watch the cost of the last turn.
    hint: The first call fills the provider's prompt cache. The second reads from it.
    show:
      - say: Thanks.
      - say: Thanks.
    check:
      - policy: full
        missing: Keep Memory on “Full history” for this step.
      - cached_tokens: {at_least: 1}
        missing: That call filled the cache, and got no discount. Send one more to read from it.
    then: >-
      {cached_tokens} of {input_tokens} tokens came from the **prompt cache**, the provider's discount
      for an opening that it has just seen. At 1,000 a day, such a turn costs {month_usd} a month.
    notes: The cache is a discount and not a memory. Every token is still sent, and it lapses after a few idle minutes.
  - do: Now economise. Set **Memory** to *Sliding window*, leave its size at 20, and send `Thanks` twice more.
    hint: The oldest messages dim. One more exchange drops off on every turn.
    turns: 2
    show:
      - setup: {policy: "window:20"}
      - say: Thanks.
      - say: Thanks.
    check:
      - input_tokens: {than_before: less}
        missing: Nothing much was trimmed. Set Memory to “Sliding window” with a size of 20, then send.
      - cost_usd: {than_before: more}
        missing: That turn was no dearer. Cut deep enough and trimming does win; for now, use a window of 20.
    then: Fewer tokens, {input_tokens} against {before.input_tokens}, and a higher cost, {month_usd} a month against {before.month_usd}. The history now misses the cache on every turn.
    notes: Choose the Cost chart. Read out the line that says why the cache missed.
  - do: Trim less often. Press **Options**, type `8` in **Trim in steps**, and press Enter. Close the panel, and send `Thanks` until the cache is read again.
    hint: It takes two or three messages. The window now drops eight at once, then leaves the opening alone.
    show:
      - setup: {policy: "window:20,step=8"}
      - say: Thanks.
      - say: Thanks.
    check:
      - request_lacks: chapter 1?
        missing: That sent the whole history. Keep the sliding window, and set “Trim in steps” under Options.
      - policy_has: step=
        missing: “Trim in steps” is still off. Under Options, type 8 in it and press Enter before you close the panel.
      - cached_tokens: {at_least: 1}
        missing: That call trimmed, so it missed the cache. With “Trim in steps” at 8, the next few will not trim. Send another.
    then: Trimmed and cached. Such a turn costs {month_usd} a month, against {before.month_usd} when every turn was trimmed.
takeaway: >-
  Keep the opening of the request the same from call to call. Trim rarely and in large steps, and put
  whatever changes, such as the time, at the end.
notes: The cache here is simulated from the provider's published rules. Discounts and minimum sizes differ by provider.
