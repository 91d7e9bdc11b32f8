name: changing-list
description: A shopping list grows, shrinks and is corrected. Only its final state is right.
tags: [personal-assistant, changing-list, english]
system: You keep the user's shopping list. Answer briefly.
turns:
  - user: Start a list with tahini, shoelaces and fennel.
    assistant: Started.
    id: start
  - user: How long do boiled eggs keep?
    assistant: About a week in the fridge, in their shells.
  - user: Add clothes pegs and sumac.
    assistant: Both added.
    id: more
  - user: My knives are all blunt.
    assistant: Have them ground once, then use a steel every few days.
  - user: Take the second thing I named off the list. I found a spare pair.
    assistant: Removed.
    id: removal
  - user: Why does my pasta water boil over?
    assistant: Starch makes a foam. Use a bigger pan and leave the lid off.
  - user: Swap the fennel for celeriac.
    assistant: Swapped.
    id: swap
  - user: Is the market open when it rains?
    assistant: Most are, though some stalls pack up early.
  - user: The neighbour gave me pegs, so drop those, and put down beeswax.
    assistant: Done.
    id: last
  - user: Which bag is best for carrying bottles?
    assistant: One with a flat base and dividers.
  - user: Read me the list as it stands, with nothing that was taken off.
    expect: { all: [tahini, sumac, celeriac, beeswax], none: [shoelaces, fennel, pegs] }
    evidence: [start, more, removal, swap, last]
    category: changing-list
