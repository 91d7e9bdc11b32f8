name: moving-house
description: Thirty turns of planning a move, then eight questions on facts from the first turn to the last.
tags: [starter, personal-assistant, single-fact, update, english]
system: You help the user organise a house move. Answer in a few words.
turns:
  - user: I'm moving next month. The removal firm I booked is called Pellworth.
    assistant: Good, that is the hardest booking done.
    id: firm
  - user: Which room should I pack first?
    assistant: The one you use least, often the loft or spare room.
  - user: Are supermarket boxes strong enough for books?
    assistant: Small ones are, if you tape the bottom twice.
  - user: How do I stop plates from chipping?
    assistant: Wrap each in paper and stand them on their edges.
  - user: The code for the key safe at the new flat is 8352.
    assistant: Noted.
    id: safe
  - user: Should I empty the chest of drawers?
    assistant: Leave light clothes in, but take out anything heavy.
  - user: I've rented storage unit B17 for the garden furniture.
    assistant: Dry everything well before it goes in.
  - user: When do I defrost the freezer?
    assistant: Two days ahead, so that it can dry out.
  - user: Make up a word to write on the boxes I must open first.
    assistant: Write KESTREL on them.
    id: label
  - user: What belongs in those boxes?
    assistant: Kettle, mugs, chargers, bedding and a few tools.
  - user: Can houseplants travel in the van?
    assistant: They do better in your car, in open crates.
  - user: Who has to be told my new address?
    assistant: Your bank, employer, doctor and insurers, to begin with.
  - user: Book the broadband installation, please.
    calls:
      - tool: book_engineer
        input: { service: broadband }
        result: Booked for the morning after the move. Booking reference QX4471.
        id: broadband
    assistant: Done. The engineer comes the morning after you move.
  - user: Is it worth redirecting my post?
    assistant: Yes, half a year catches most stragglers.
  - user: The sofa might not fit through the door.
    assistant: Unscrew its feet and try it upright.
  - user: What can I do with leftover paint?
    assistant: Take it to a recycling centre; movers won't carry it.
  - user: My cat will stay with my cousin Ottilie during the move.
    assistant: That will be much calmer for the cat.
    id: cat
  - user: How do I get picture hooks out neatly?
    assistant: Pull along the angle of the nail, then fill the hole.
  - user: Do I need to read the meters?
    assistant: Yes, photograph them at both homes on the day.
  - user: The storage company has moved me to unit F62 instead.
    assistant: Understood, I'll go by the new one.
    id: unit
  - user: Any trick for the cables behind the television?
    assistant: Take a photo, then bag them together.
  - user: The oven is filthy. What works?
    assistant: Baking soda paste, left on overnight.
  - user: Should I tip the crew?
    assistant: It is optional, though drinks are always welcome.
  - user: The deposit I'm owed on the old place is 935 pounds.
    assistant: Take dated photos of each room to protect it.
    id: deposit
  - user: How should a mattress be carried?
    assistant: On its side, in a plastic cover.
  - user: Can the washing machine go as it is?
    assistant: Drain it and fit the transit bolts first.
  - user: What shall we eat on the first night?
    assistant: Order in, since the pans will still be packed.
  - user: The caretaker in the new building is Mr Vantongeren.
    assistant: Worth saying hello before the van arrives.
    id: caretaker
  - user: Ought I to change the locks?
    assistant: Ask the landlord; swapping the cylinder is cheap.
  - user: I think that's everything for today.
    assistant: You are well prepared.
  - {
      user: "What is the removal firm called?",
      expect: Pellworth,
      evidence: [firm],
      category: single-fact,
      aside: true,
    }
  - {
      user: "What is the code for the key safe?",
      expect: 8352,
      evidence: [safe],
      category: single-fact,
      aside: true,
    }
  - {
      user: "Which word goes on the boxes to open first?",
      expect: kestrel,
      evidence: [label],
      category: single-fact,
      aside: true,
    }
  - {
      user: "What is the broadband booking reference?",
      expect: QX4471,
      evidence: [broadband],
      category: single-fact,
      aside: true,
    }
  - {
      user: "What is the name of the cousin who takes my cat?",
      expect: Ottilie,
      evidence: [cat],
      category: single-fact,
      aside: true,
    }
  - user: Which storage unit is mine now? Give only its number.
    expect: { all: [F62], none: [B17] }
    evidence: [unit]
    category: update
    aside: true
  - {
      user: "How much deposit am I owed?",
      expect: 935,
      evidence: [deposit],
      category: single-fact,
      aside: true,
    }
  - {
      user: "What is the caretaker's name?",
      expect: Vantongeren,
      evidence: [caretaker],
      category: single-fact,
      aside: true,
    }
