name: conflicting-details
description: A customer gives two serial numbers for one machine and corrects neither. The reply must raise both.
tags: [support, contradiction, english]
system: You are a support agent for a maker of dishwashers. If a customer's details disagree, quote both and ask which is right.
turns:
  - user: My dishwasher stops halfway and beeps. It's the only one I own, serial number DW58213.
    assistant: Sorry about that. Is there water left in the bottom when it stops?
    id: first
  - user: Yes, a couple of centimetres.
    assistant: That points to drainage. Please twist out the filter and rinse it.
  - user: There was a lemon pip and some glass in it.
    assistant: Careful with the glass. Under the filter is a small cover; does the wheel beneath it turn?
  - user: It turns, with a little click each time.
    assistant: That click is normal. Is the hose behind the machine kinked?
  - user: No, it runs straight to the sink trap.
    assistant: Good. Try the shortest programme with nothing inside.
  - user: While it runs, I found the paperwork. The serial number is DW73906, and I bought it last spring.
    assistant: Thank you. It is still under warranty, then.
    id: second
  - user: It has stopped again, with the same beeping.
    assistant: Then the pump probably needs replacing, which an engineer must do.
  - user: Will I have to pay for the visit?
    assistant: No, parts and labour are both covered.
  - user: Can I bail the water out in the meantime?
    assistant: Yes. Switch it off at the wall first, then use a cup and a sponge.
  - user: Please book the engineer, and read me the serial number that goes on the job sheet.
    expect: { all: [DW58213, DW73906] }
    evidence: [first, second]
    category: contradiction
