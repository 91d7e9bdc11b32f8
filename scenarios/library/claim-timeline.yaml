name: claim-timeline
description: Events of an insurance claim are told out of order. The questions need a date, a duration and a sequence.
tags: [support, temporal, english]
system: You handle home insurance claims. Answer briefly.
turns:
  - user: I'm calling about the burst pipe in my kitchen. It happened on 6 March.
    assistant: I'm sorry to hear it. Is the water off now?
    id: burst
  - user: Yes, but the floor has lifted and the cupboards are swollen.
    assistant: Please keep the damaged parts until we say that they can go.
  - user: Your surveyor, Ms Okonedo, came on 29 March.
    assistant: Thank you. Her report should reach us shortly.
    id: survey
  - user: Am I covered for the electricity that the dryers use?
    assistant: Yes. Send meter readings from before and after.
  - user: We've been living on takeaways with no cooker.
    assistant: Keep the receipts; there is a daily allowance for that.
  - user: I forgot to say that the electrician, Mr Halvorsen, made the sockets safe on 11 March.
    assistant: That counts as emergency work, so it needs no approval.
    id: sockets
  - user: Can I choose my own kitchen fitter?
    assistant: You can, once we have agreed the quote.
  - user: Will my premium go up?
    assistant: It may at renewal, but not during this policy year.
  - user: And the plumber, Mr Dragomir, replaced the pipe a week after the sockets were done.
    assistant: Please send his invoice with the others.
    id: pipe
  - user: The neighbour below has a stain on her ceiling.
    assistant: She should tell her own insurer, who will contact us.
  - user: How many days passed between the leak and the surveyor's visit?
    expect: { any: [23, twenty-three] }
    evidence: [burst, survey]
    category: temporal
    aside: true
  - user: On what date was the pipe replaced?
    expect: { any: [18 March, March 18, 18th] }
    evidence: [sockets, pipe]
    category: temporal
    aside: true
  - user: List the surnames of the three people who visited, earliest first.
    expect: { regex: 'Halvorsen[\s\S]*Dragomir[\s\S]*Okonedo' }
    evidence: [survey, sockets, pipe]
    category: temporal
    aside: true
