version: 1
name: Does a word limit work?
about: Two system prompts, one with a word limit. Replace them and the inputs with your own.
variants:
  - name: A
    system: You answer questions for a bicycle shop.
  - name: B
    system: You answer questions for a bicycle shop. Answer in at most 15 words.
inputs:
  - How do I fix a puncture?
  - Which frame size do I need?
  - How often should I oil the chain?
  - Why do my brakes squeak?
  - Are wider tyres slower?
  - How do I store a bicycle over the winter?
expect:
  max_words: 15
repeats: 2
