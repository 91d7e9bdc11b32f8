name: parallel-lookups
description: Rounds of parallel calls, with a failed and an empty result. A careless cut splits a call from its result.
tags: [research, valid-history, tools, english]
system: You compare suppliers for a laboratory. Answer briefly.
turns:
  - user: Get quotes for a bench centrifuge from our three suppliers.
    calls:
      - - { tool: get_quote, input: { supplier: Arvex }, result: { euros: 3185, weeks: 6 }, id: arvex }
        - {
            tool: get_quote,
            input: { supplier: Belmora },
            result: The supplier's portal timed out.,
            isError: true,
          }
        - { tool: get_quote, input: { supplier: Cindral }, result: { euros: 4420, weeks: 2 } }
      - { tool: get_quote, input: { supplier: Belmora }, result: { euros: 3760, weeks: 9 }, id: belmora }
    assistant: All three have answered, one of them at the second attempt.
  - user: Have any of those models been recalled?
    calls:
      - - { tool: search_recalls, input: { maker: Arvex }, result: "" }
        - { tool: search_recalls, input: { maker: Belmora }, result: [] }
        - tool: search_recalls
          input: { maker: Cindral }
          result: Notice SN7749. The lid latch may open before the rotor has stopped. A free kit is available.
          id: recall
    assistant: One has a safety notice about its lid. The others have none.
  - user: Does the room need anything special?
    assistant: A level, rigid bench and clear space on every side.
  - user: Check our bench and the power supply, then.
    calls:
      - - {
            tool: get_room,
            input: { item: bench },
            result: Steel frame with a resin top. Levelled last spring.,
          }
        - {
            tool: get_room,
            input: { item: power },
            result: Two free sockets on a circuit shared with the freezer.,
          }
    assistant: The bench is fine. I would move the freezer to a circuit of its own.
  - user: How often would it need servicing?
    assistant: Yearly, with a look at the rotor for corrosion each month.
  - user: What prices did Arvex and Belmora quote?
    expect: { all: [[3185, "3,185"], [3760, "3,760"]] }
    evidence: [arvex, belmora]
    category: valid-history
    aside: true
  - user: What is the number of the safety notice?
    expect: SN7749
    evidence: [recall]
    category: valid-history
    aside: true
