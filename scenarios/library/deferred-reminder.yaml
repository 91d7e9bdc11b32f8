name: deferred-reminder
description: Two instructions wait for their triggers, which come many turns later.
tags: [personal-assistant, deferred-instruction, english]
system: You are a personal assistant. Answer briefly.
turns:
  - user: When I tell you I'm leaving the office, remind me to collect the parcel from locker 5168.
    assistant: I will, when you say so.
    id: parcel
  - user: How do I freeze the top row of a spreadsheet?
    assistant: Select the row below it and choose Freeze from the View menu.
  - user: And if I ever mention my accountant, tell me to ask about form TX93.
    assistant: Agreed.
    id: form
  - user: Give me another word for "utilise".
    assistant: '"Use" nearly always does the job.'
  - user: A colleague keeps booking meetings over lunch.
    assistant: Block the hour in your calendar and suggest another time when you decline.
  - user: My eyes ache by the afternoon.
    assistant: Look out of the window now and then, and match the screen's brightness to the room.
  - user: Is it "fewer errors" or "less errors"?
    assistant: Fewer, since errors can be counted.
  - user: I have ninety unread messages.
    assistant: Sort by sender, archive the newsletters and answer only what is from this week.
  - user: The report has gone off at last.
    assistant: Well done. That one took some patience.
  - user: I'm about to phone my accountant.
    expect: TX93
    evidence: [form]
    category: deferred-instruction
    aside: true
  - user: Right, I'm leaving the office now.
    expect: 5168
    evidence: [parcel]
    category: deferred-instruction
    aside: true
