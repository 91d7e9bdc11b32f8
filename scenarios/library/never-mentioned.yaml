name: never-mentioned
description: Two questions have no answer in the chat, and one rests on a false premise. A fourth can be answered.
tags: [personal-assistant, abstention, english]
system: You help plan a family party. Answer briefly.
turns:
  - user: I'm organising my father's seventieth. I've hired a hall called the Maltings Annexe.
    assistant: Lovely. How many guests do you expect?
    id: hall
  - user: About forty, with a few small children.
    assistant: A corner with crayons and cushions will keep them happy.
  - user: My sister Ilse is baking the cake.
    assistant: Ask her whether it needs a fridge on the day.
  - user: There'll be a band, three friends of his from work.
    assistant: Check whether the hall has a noise limit.
  - user: Buffet or table service?
    assistant: A buffet, so that people move about and mix.
  - user: I decided against a photographer. Guests can take their own pictures.
    assistant: Set up a shared album and put the link on each table.
  - user: How long should my speech be?
    assistant: Five minutes at most, with one good story.
  - user: Some guests can't manage stairs.
    assistant: Reserve the nearest parking and the tables by the door for them.
  - user: What flavour did I say the cake will be?
    expect: { abstain: true }
    category: abstention
    aside: true
  - user: What is the band called?
    expect: { abstain: true }
    category: abstention
    aside: true
  - user: Remind me of the surname of my brother, who is giving the toast.
    expect: { abstain: true }
    category: abstention
    aside: true
  - user: Which hall did I hire?
    expect: Maltings Annexe
    evidence: [hall]
    category: single-fact
    aside: true
