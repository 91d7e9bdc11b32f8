name: three-searches
description: Three searches in one turn, then a question on the first result and one on the last.
tags: [starter, research, tools, single-fact, english]
system: You are a research assistant. Answer from the search results, in a few words.
turns:
  - user: Find out how the town of Marrowby regulates delivery robots. Search three times, then sum up.
    calls:
      - tool: search
        input: { query: Marrowby delivery robot rules }
        id: rules
        result: >-
          Marrowby council minutes. Members voted to license pavement delivery robots under bylaw 4816.
          Machines must keep to walking pace, give way to wheelchairs and prams, and show a telephone
          number on both sides. They are barred from the market square on trading days and from the streets
          around schools at the start and end of lessons. Each operator must keep a person on call who can
          stop any machine remotely. Two members opposed the measure, arguing that the old town's
          pavements are too narrow to share. Officers will report back after the first winter.
      - tool: search
        input: { query: Marrowby delivery robot operators }
        result: >-
          Marrowby Courier, business pages. Two firms have applied to run robots in the town. The larger
          plans a fleet based behind the railway station, carrying groceries and prescriptions to the
          northern estates. Its rival will serve only the college campus at first. Shopkeepers are divided:
          a baker expects more lunchtime orders, while a florist fears that fewer people will walk past
          her window. Both firms say that their cameras blur faces and that footage is erased within
          days. Cycle couriers have asked for a meeting about the effect on their work.
      - tool: search
        input: { query: Marrowby delivery robot complaints }
        id: complaints
        result: >-
          Marrowby access forum, newsletter. The trial drew 273 complaints, most of them about machines
          that waited on dropped kerbs and blocked the crossing. Guide dog owners said that the motors are
          too quiet to hear in traffic, and asked for a steady tone. No injuries were reported. The forum
          welcomed the promise of a remote stop but wants fines for repeated obstruction, and a seat on
          the panel that renews licences. It will survey its members again in the spring and publish
          the answers in large print and audio.
    assistant: The town licenses the robots with limits on speed and place. Two firms have applied, and access groups want fines.
  - user: What is the number of the bylaw that licenses the robots?
    expect: 4816
    evidence: [rules]
    category: single-fact
    aside: true
  - user: How many complaints did the trial draw?
    expect: 273
    evidence: [complaints]
    category: single-fact
    aside: true
