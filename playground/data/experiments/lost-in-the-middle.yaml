version: 1
name: Lost in the middle
about: One message of facts is placed at five depths of a long conversation. Is it found as often in the middle as at the ends?
reply_limit: 60
system: You keep a warehouse's records. Answer from this conversation alone, in one short sentence.
filler: 120
role: user
instruction: >-
  The gate code is 4817. The alarm password is juniper. The night manager is Ottoline.
  The delivery day is Thursday. The insurance policy number is 55902. The forklift brand is Halvard.
  The radio channel is 63B. The canteen supplier is Marrowby. The fire assembly point is Linden Square.
  The wifi name is Kestrel.
variants:
  - {name: Start, position: start}
  - {name: A quarter in, position: 25%}
  - {name: Middle, position: middle}
  - {name: Three quarters in, position: 75%}
  - {name: End, position: end}
inputs:
  - {input: "What is the gate code?", expect: {contains: "4817"}}
  - {input: "What is the alarm password?", expect: {contains: juniper}}
  - {input: "Who is the night manager?", expect: {contains: Ottoline}}
  - {input: "What is the delivery day?", expect: {contains: Thursday}}
  - {input: "What is the insurance policy number?", expect: {contains: "55902"}}
  - {input: "What is the forklift brand?", expect: {contains: Halvard}}
  - {input: "What is the radio channel?", expect: {contains: 63B}}
  - {input: "Who is the canteen supplier?", expect: {contains: Marrowby}}
  - {input: "Where is the fire assembly point?", expect: {contains: Linden}}
  - {input: "What is the wifi name?", expect: {contains: Kestrel}}
