name: live-tool-loop
description: The model makes its own calls over several turns, so a strategy must pass real calls and reasoning blocks on intact.
tags: [support, valid-history, live-tools, english]
system: You are a railway's support agent. Look things up with the tools, and answer in one sentence.
tools:
  - name: find_booking
    description: Finds a passenger's booking by surname.
    parameters:
      type: object
      properties: { surname: { type: string } }
      required: [surname]
    results:
      - { route: coast line, train: K718, coach: D, fare: flexible, collectionCode: HM2965 }
  - name: train_status
    description: Gives the live status of a train.
    parameters:
      type: object
      properties: { train: { type: string } }
      required: [train]
    results:
      - when: { train: K718 }
        result: Running 37 minutes late because of a signal fault.
      - No train has that number.
  - name: station_facilities
    description: Lists the facilities at the passenger's departure station.
    results:
      - A heated waiting room, a cafe and a left luggage office, which is in the Pemberly Arcade.
turns:
  - user: My surname is Achterberg. Find my booking and tell me only which coach I'm in.
    id: booking
  - user: How late is my train?
    expect: 37
    category: valid-history
  - user: Where exactly can I leave my suitcase while I wait?
    expect: Pemberly Arcade
    category: valid-history
  - user: May I bring a hot drink on board?
    assistant: Yes, as long as it has a lid.
  - user: Without looking it up again, what is my code for collecting the tickets?
    expect: { all: [HM2965], noCall: true }
    evidence: [booking]
    category: valid-history
