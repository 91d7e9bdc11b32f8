name: similar-orders
description: Four orders with nearly the same number and contents. Each answer must come from the right one.
tags: [support, look-alike, tools, english]
system: You support trade customers of a lighting wholesaler. Answer briefly.
turns:
  - user: I have several orders open. Start with 60417, please.
    calls:
      - tool: get_order
        input: { order: "60417" }
        result: { item: brass wall lamp, quantity: 12, depot: Kelsall, tracking: VT8830 }
    assistant: Those are the brass wall lamps, and they have shipped.
  - user: Can those go in a bathroom?
    assistant: Only well away from the bath or shower, as they are not sealed.
  - user: Now 60471.
    calls:
      - tool: get_order
        input: { order: "60471" }
        result: { item: brass desk lamp, quantity: 12, depot: Kelbrook, tracking: VT8308 }
        id: second
    assistant: The brass desk lamps are on their way as well.
  - user: Do they come with bulbs?
    assistant: No, but any small screw bulb fits.
  - user: And the other two, 60147 and 60741?
    calls:
      - - tool: get_order
          input: { order: "60147" }
          result: { item: bronze wall lamp, quantity: 21, depot: Kelmarsh, tracking: VT3880 }
          id: third
        - tool: get_order
          input: { order: "60741" }
          result: { item: bronze desk lamp, quantity: 21, depot: Kelvedon, tracking: VT3088 }
    assistant: Both bronze orders left this morning.
  - user: Will the driver carry the boxes upstairs?
    assistant: Delivery is to the ground floor only.
  - user: What if something arrives broken?
    assistant: Send a photo within a week and we replace it.
  - user: Could the invoices be combined?
    assistant: Yes, I can switch you to one statement a month.
  - user: Give me only the tracking number of the brass desk lamps.
    expect: { all: [VT8308], none: [VT8830, VT3880, VT3088] }
    evidence: [second]
    category: look-alike
    aside: true
  - user: Which depot sent order 60147? Give only its name.
    expect: { all: [Kelmarsh], none: [Kelsall, Kelbrook, Kelvedon] }
    evidence: [third]
    category: look-alike
    aside: true
