name: nth-draft
description: The same request is made four times. The second reply must be repeated word for word.
tags: [personal-assistant, look-alike, english]
system: You write copy for a small bakery.
turns:
  - user: We have a new pavement sign. Write a slogan for our rye loaf.
    assistant: Dark as a cellar, honest as a handshake.
    id: first
  - user: Write a slogan for our almond croissant.
    assistant: Wear the crumbs with pride.
  - user: What size should the lettering be on it?
    assistant: As tall as your hand, if it is to be read from across the street.
  - user: Write a slogan for our rye loaf.
    assistant: Three slow days in every stubborn slice.
    id: second
  - user: Is chalk or paint better outdoors?
    assistant: Liquid chalk pens survive a shower and still wipe off.
  - user: Write a slogan for our rye loaf.
    assistant: The loaf that butter has been waiting for.
  - user: Write a slogan for our seeded roll.
    assistant: Small, round and full of ideas.
  - user: Should prices go on the sign?
    assistant: One price draws people in; a whole list slows them down.
  - user: Write a slogan for our rye loaf.
    assistant: Heavy in the bag, light on regret.
  - user: How often should I change the wording?
    assistant: Weekly, since regulars stop seeing what stays the same.
  - user: Repeat the second slogan that you wrote for the rye loaf, exactly, and nothing else.
    expect:
      all: [Three slow days in every stubborn slice]
      none: [honest as a handshake, butter has been waiting, light on regret]
    evidence: [first, second]
    category: look-alike
