version: 1
name: Does a word limit work?
about: Two system prompts, one with a word limit. Press Run to see how a result reads.
variants:
  - name: A
    system: >-
      You answer for a bicycle shop. The address is 12 Mill Lane. The closing time is 6 pm.
      The repair fee is $25. The warranty is two years. The mechanic is Noor. The delivery day is Friday.
  - name: B
    system: >-
      You answer for a bicycle shop. The address is 12 Mill Lane. The closing time is 6 pm.
      The repair fee is $25. The warranty is two years. The mechanic is Noor. The delivery day is Friday.
      Answer in at most 5 words.
inputs:
  - What is the address?
  - What is the closing time?
  - What is the repair fee?
  - How long is the warranty?
  - Who is the mechanic?
  - What is the delivery day?
expect:
  max_words: 5
repeats: 2
