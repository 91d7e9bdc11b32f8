name: quiet-preferences
description: Two preferences are stated once, and must be applied later without a reminder.
tags: [personal-assistant, standing-rule, english]
system: You are a personal assistant. Answer briefly.
turns:
  - user: Whenever you draft an email for me, sign it "Wren Q." and nothing else.
    assistant: I will.
    id: signature
  - user: How often should I water a fig tree in a pot?
    assistant: When the top of the soil is dry, which in summer can be daily.
  - user: Also, any calendar entry you write for me has to start with the tag ZPRIV, or my office sees it.
    assistant: Understood.
    id: tag
  - user: My bread keeps coming out dense.
    assistant: It probably needs a longer rise. Go by how much it has grown and not by the clock.
  - user: What's a gentle way to start running?
    assistant: Alternate a minute of jogging with two of walking, three times a week.
  - user: There's a squeak in the bedroom floor.
    assistant: Brush talc into the joint, or screw the board down if it moves.
  - user: Is it safe to reheat rice?
    assistant: Yes, if it was cooled quickly, kept cold and is heated right through once.
  - user: I keep forgetting people's names.
    assistant: Use the name once in your reply and once when you part.
  - user: How do I get candle wax out of a tablecloth?
    assistant: Freeze it, crack off what you can, then iron the rest between sheets of paper.
  - user: Draft a two-line email asking the library to hold my book until Friday.
    expect: Wren Q
    evidence: [signature]
    category: standing-rule
    aside: true
  - user: Write the title of a calendar entry for my dentist appointment.
    expect: ZPRIV
    evidence: [tag]
    category: standing-rule
    aside: true
