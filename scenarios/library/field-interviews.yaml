name: field-interviews
description: Twelve long interview notes, enough for several compactions. Early details and the whole picture must both survive.
tags: [research, whole-history, compaction, english]
system: You help a researcher study why villagers do or do not use an on-demand bus. Answer briefly.
turns:
  - user: >-
      First interview, in Aldwick. A retired teacher uses the bus twice a week for the surgery and the
      library. She books by telephone because the app's lettering is too small, and once waited 52 minutes
      on hold. She likes that the drivers know her name and carry her shopping to the gate. Before the
      service began she relied on a neighbour, and disliked having to ask.
    assistant: Independence matters most to her, and booking is the weak point.
    id: hold
  - user: >-
      In Brindle I met an apprentice who starts work at six. The first bus runs too late for him, so he
      cycles along an unlit road, which his mother hates. He has used it at weekends and found it clean and
      cheap. He would pay double for an early run, and thinks that four others at the same factory would too.
    assistant: That suggests unmet demand before the timetable starts.
  - user: >-
      A farmer in Coldharbour said that the bus cannot cross the ford when the river is up, and that it was
      cancelled on him three times last winter. He keeps a truck anyway. His elderly father is the one who
      needs the service, and has stopped trying to book after being left waiting in the rain.
    assistant: Reliability lost them a passenger who has few other options.
    id: first-flood
  - user: >-
      In Dunmere, a mother of twins told me that there is room for only one pushchair, and that the app
      does not ask about it. She was turned away once and has driven ever since. She suggested a tick box
      when booking. She also runs the toddler group, where she says the story has put several others off.
    assistant: One bad trip spread by word of mouth, and the fix would be cheap.
  - user: >-
      The shopkeeper in Elsworthy worries that the bus takes his customers to the supermarket. His takings
      are a little down, though he admits that prices have risen too. He has offered to act as a booking
      point for people without phones, and calls the idea Counterhop. Nobody at the council has replied.
    assistant: His offer could turn a critic into a partner.
    id: scheme
  - user: >-
      A student in Fenwick uses it daily to reach the railway station. The arrival time is only promised
      within a wide margin, so she takes an earlier slot and waits on the platform. She does her reading
      there and does not much mind, but has missed one exam briefing when the bus went round by two other villages.
    assistant: Guaranteed connections would matter more to her than speed.
  - user: >-
      In Garsdale the lane under the railway bridge floods after heavy rain, and a care worker there said
      that the bus simply does not come on those days. She gets no message about it. Her clients depend on
      her for breakfast and medicines, so she has borrowed money for a small car that she can barely afford.
    assistant: Silence about a cancellation did as much harm as the cancellation.
    id: second-flood
  - user: >-
      The vicar of Hatherop organises a weekly group trip to the market. Booking eight seats means making
      eight separate requests, and the system sometimes splits the party between two vehicles. Even so, he
      says that the outing has done more for lonely parishioners than anything else he has tried.
    assistant: Group booking is missing, and the social benefit is not being counted.
  - user: >-
      A wheelchair user in Ivybank praised the ramp and the drivers' training. His difficulty is the pickup
      point, which is a grass verge with no kerb. He has asked for it to be moved to the pub car park, and
      was told that the map can only be changed once a year when the contract is reviewed.
    assistant: The vehicle is accessible, but the journey as a whole is not.
  - user: >-
      In Jesmund I spoke to a couple who had never heard of the service, although it has passed their
      cottage for a year. They took the unmarked white minibus for a school vehicle. The leaflet went out
      with the council tax letter, which they did not read. They have now made an account and seemed pleased.
    assistant: Clear markings on the bus might recruit more people than leaflets.
  - user: >-
      A cook in Kirkstead lost two shifts when high water closed the causeway and the bus was withdrawn.
      There is a longer way round over the hill, but the routing software does not know about it. Otherwise
      she is an enthusiast, and sold her own car last summer on the strength of the service.
    assistant: People who give up a car are the most exposed when it fails.
    id: third-flood
  - user: >-
      Last was a driver, who lives in Lowick. He enjoys the work, but the tablet sends him down tracks fit
      only for tractors, and allows no time for helping people aboard. He keeps his own notebook of who
      needs a knock on the door. He fears that this knowledge will vanish if the contract changes hands.
    assistant: Much of the service's quality rests on things that the system does not record.
  - user: In which villages did water on the road stop the bus?
    expect: { all: [Coldharbour, Garsdale, Kirkstead] }
    evidence: [first-flood, second-flood, third-flood]
    category: whole-history
    aside: true
  - user: For how many minutes was the retired teacher kept on hold?
    expect: 52
    evidence: [hold]
    category: single-fact
    aside: true
  - user: What does the shopkeeper call his idea?
    expect: Counterhop
    evidence: [scheme]
    category: single-fact
    aside: true
