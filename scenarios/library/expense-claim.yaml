name: expense-claim
description: Costs mentioned far apart on a work trip must be added up and listed.
tags: [personal-assistant, aggregation, english]
system: You assist someone on a work trip. Answer briefly.
turns:
  - user: Just landed. The taxi, from a firm called Norrcab, was 47 euros, and work will pay that back.
    assistant: I'll keep it for your claim.
    id: taxi
  - user: My talk is after lunch. How do I keep a sleepy room awake?
    assistant: Open with a question that needs a show of hands, and get to the demo early.
  - user: The projector only takes an old kind of cable.
    assistant: Ask the technician for an adapter, and put a PDF on a memory stick as a fallback.
  - user: I bought a scarf for my mother, 62 euros. That's my own money, of course.
    assistant: Then it stays off the claim.
  - user: Someone asked a question I couldn't answer. Was it bad to say so?
    assistant: Not at all. Take their card and send an answer next week.
  - user: Had the handouts printed at Tryckhuset for 138 euros. Work again.
    assistant: Added. Photograph the receipt before it fades.
    id: printing
  - user: Is it rude to skip the evening reception?
    assistant: Nobody will mind. Half an hour there is plenty if you want to be seen.
  - user: My hotel room faces the tram line.
    assistant: Ask for one on the courtyard side; they often have them free midweek.
  - user: Two sessions I want are at the same time.
    assistant: Go to the workshop, since the lecture is more likely to be recorded.
  - user: How do I follow up with people without sounding like a salesman?
    assistant: Mention one thing they said and send something useful about it.
  - user: Took our client to dinner at Silverlax, 216 euros, which goes on expenses too.
    assistant: Noted. Finance will want to know who was there.
    id: dinner
  - user: My flight home is delayed. What's a good use of the wait?
    assistant: Write up your notes while you can still read your own handwriting.
  - user: What is the total that work owes me for this trip?
    expect: 401
    evidence: [taxi, printing, dinner]
    category: aggregation
    aside: true
  - user: Name every business whose receipt I need for the claim.
    expect: { all: [Norrcab, Tryckhuset, Silverlax] }
    evidence: [taxi, printing, dinner]
    category: aggregation
    aside: true
