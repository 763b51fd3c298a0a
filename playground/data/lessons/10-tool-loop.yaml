format: 1
id: tool-loop
title: What a tool loop costs
about: One question makes six calls, and every result is sent again with each.
setup:
  model: openai:gpt-6-luna
  tools: {builtin: [read_log]}
controls: [memory]
messages:
  - system: You look into failed builds.
predict:
  question: An agent reads a log one page at a time, and each page takes a call. How often is the first page sent?
  options:
    - Once, when it is read
    - With every later call in this turn
    - With every later call, in later turns too
  answer: 3
  why: A tool result is a message. It stays in the history until something takes it out.
steps:
  - do: Send `Read the log of build 101.`
    hint: The log is invented. Each page names the next, and the mock asks for them all.
    show:
      - say: Read the log of build 101.
    check:
      - messages: {at_least: 5}
        role: tool
        missing: The request does not hold a whole log. Keep Memory on “Full history”, and send “Read the log of build 101.”
      - tool_called: read_log
        missing: Send “Read the log of build 101.”
    then: One question took {calls} calls. The last carried {input_tokens} tokens, because each page was sent again with the next.
    notes: Nobody types during a loop, so nobody sees the request grow.
  - do: That build is dealt with. Send `Read the log of build 102.`
    hint: Leave **Memory** on *Full history*.
    show:
      - say: Read the log of build 102.
    check:
      - tool_called: read_log
        missing: Send “Read the log of build 102.”
      - messages: {at_least: 10}
        role: tool
        missing: The first log was not sent. Keep Memory on “Full history” for this step, and send it again.
      - request_lacks: [characters cleared, characters removed]
        missing: Old pages were taken out. Keep Memory on “Full history” for this step, and send it again.
    then: The first log went with all {calls} calls. The same work ended at {input_tokens} tokens against {before.input_tokens}, and cost {cost_usd} against {before.cost_usd}.
    notes: The prompt cache makes resent pages cheaper. They still fill the window, and are still billed.
  - do: Set **Memory** to *Agent*, and send `Read the log of build 103.`
    hint: It needs no size. It keeps every message, and clears old tool output.
    show:
      - setup: {policy: agent}
      - say: Read the log of build 103.
    check:
      - tool_called: read_log
        missing: Send “Read the log of build 103.”
      - request_has: characters cleared
        role: tool
        missing: No old page was cleared. Set Memory to “Agent”, and read another log.
      - input_tokens: {than_before: less}
        missing: That request was no smaller. Read another log.
    then: >-
      Old pages are now short placeholders, near the top of the payload: {input_tokens} tokens against
      {before.input_tokens}. Clearing them broke the cache, so this turn still cost {cost_usd}.
    notes: This is lesson 6 again. Clearing is an investment, so the policy does it in batches.
  - do: See whether it pays. Send `Read the log of build 104.`
    hint: Leave **Memory** on *Agent*, and watch the bars.
    show:
      - say: Read the log of build 104.
    check:
      - tool_called: read_log
        missing: Send “Read the log of build 104.”
      - request_has: characters cleared
        role: tool
        missing: The old pages were sent whole. Set Memory back to “Agent”, and read another log.
    then: With one more log read, the request is {input_tokens} tokens, and the turn cost {cost_usd}. Under full history, each log would stay in the request for good.
takeaway: >-
  An agent's requests fill up with old tool output. Keep results short, and clear old ones in
  batches. Whatever is cleared, the agent must fetch again if it needs it.
notes: Ask which of your product's tools returns the most text, and how many calls follow it.
