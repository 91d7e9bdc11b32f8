# yaml-language-server: $schema=../.ctxbench/scenario.schema.json
name: order-change
system: You work the help desk of a furniture shop. Answer in one or two sentences.
turns:
  # A turn with `assistant` is scripted: it is counted, but no model is asked.
  - user: I'd like to change my order. The order number is 58213.
    assistant: I have it open. What would you like to change?
  - user: Can the bookcase be in oak rather than pine?
    assistant: Yes, and the price stays the same.
  - user: Does it come assembled?
    assistant: It comes flat-packed, and takes about half an hour to build.
  - user: Please deliver on a Thursday.
    assistant: I've noted that for the driver.
  # A turn with `expect` is a probe: it tests what the model still knows.
  - user: Remind me, what is my order number?
    expect: "58213"
