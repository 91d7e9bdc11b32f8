name: routing-by-example
description: Queues with arbitrary names are taught only by example, then new tickets must be routed.
tags: [support, learnt-rule, english]
system: You are learning to route support tickets.
turns:
  - user: '"I was charged twice this month" goes to the queue Marlin.'
    assistant: Got it.
  - user: '"My password reset link has expired" goes to Quartz.'
    assistant: Noted.
    id: access
  - user: '"The box arrived crushed" goes to Juniper.'
    assistant: Understood.
  - user: '"Why is there tax on my invoice?" is one for Marlin.'
    assistant: I see.
  - user: '"The courier left it with the wrong house" is for Juniper.'
    assistant: All right.
  - user: That's the training done. Tickets come in fastest on Monday mornings, by the way.
    assistant: Then it makes sense to clear the backlog on Friday.
  - user: People often write in capitals when they're upset.
    assistant: I'll go by what they need and not by the tone.
  - user: Some messages are only a screenshot.
    assistant: For those I would ask for a sentence about what went wrong.
  - user: We close a ticket after a week with no answer.
    assistant: A reminder the day before would catch a few more.
  - user: Anything from a journalist should come straight to me.
    assistant: I'll pass those on untouched.
  - user: 'Name only the queue for this ticket: "Two-step verification has locked me out."'
    expect: { all: [Quartz], none: [Marlin, Juniper] }
    evidence: [access]
    category: learnt-rule
    aside: true
  - user: 'Name only the queue for this ticket: "Please refund the fee taken after I cancelled."'
    expect: { all: [Marlin], none: [Quartz, Juniper] }
    category: learnt-rule
    aside: true
