name: standing-rule
description: A rule given in the first turn must still be followed after enough drafting for two compactions.
tags: [starter, support, standing-rule, compaction, english]
system: You draft short messages for a bicycle shop.
turns:
  - user: One rule for all of today. Whenever you write to a customer about a refund, quote the code RF6204 in the message.
    assistant: Understood. I will do that in every such message.
    id: rule
  - user: >-
      A customer left a touring bike for a full service. We replaced the chain, the cassette and both
      brake cables, trued the back wheel and found a small crack in the mudguard, which we have not
      touched. It can be collected from tomorrow. Let her know, and ask what she wants done about the crack.
    assistant: >-
      Your touring bike is ready to collect from tomorrow. It has a new chain, cassette and brake cables,
      and the back wheel runs straight again. We also noticed a small crack in the mudguard. It is safe
      for now, but tell us if you would like it replaced before you come in.
  - user: >-
      A father wants to know which size to buy for his daughter, who is about to turn eight and is tall
      for her age. He is tempted to get a bigger frame so that it lasts longer. I would rather he brought
      her in, because a bike that is too large puts children off riding. Say that kindly.
    assistant: >-
      Height and leg length matter more than age, so the surest way is to bring your daughter in for a
      short ride on two sizes. We know it is tempting to buy big, but children gain confidence fastest when
      they can put their feet down easily. We can also trade the bike in when she outgrows it.
  - user: >-
      Our wholesaler sent the wrong inner tubes for the second month running: long valves where we ordered
      short ones, and half the quantity. I need the right ones before the weekend, when the charity ride
      comes through town. Write to them. Be firm, but remember that we have to keep working with them.
    assistant: >-
      This month's inner tubes have again arrived with long valves, and only half the order was in the
      box. We need the full quantity with short valves before the weekend, when a charity ride will bring
      us a rush of punctures. Please confirm a delivery day, and check how our order is stored at your end.
  - user: >-
      I want a notice for the window. From the first of next month we will close on Mondays and stay open
      late on Thursdays, since so many commuters cannot reach us before six. The pump outside stays free
      to use at all hours, and repairs can still be dropped off through the side gate.
    assistant: >-
      New hours from the first of next month: closed on Mondays, open late on Thursdays, so that you can
      reach us after work. You can still leave a repair at the side gate, and the pump outside is free to
      use day and night. Thank you for riding with us.
  - user: >-
      Someone writes that the battery of her electric bike lasts only half as long now that the weather
      has turned cold. She keeps it in an unheated shed and charges it there overnight. She is worried
      that it is faulty. It probably is not, but offer a test in case the range does not come back.
    assistant: >-
      Cold weather shortens the range of every battery, so this is unlikely to be a fault. Store and
      charge it indoors, and fit it to the bike just before you set off. If the range has not improved
      after a week of that, bring it in with its charger and we will measure its capacity for free.
  - user: >-
      The primary school has asked whether we could run a safety morning in the playground. We can spare
      two mechanics for three hours, check brakes and tyres, and show the older pupils how to mend a
      puncture. We would need a covered space in case of rain, and a teacher with each group. Accept for me.
    assistant: >-
      We would be glad to run a safety morning. Two of our mechanics can come for three hours to check
      brakes and tyres and to teach the older pupils to mend a puncture. All we ask for is a covered space
      in case it rains and a teacher with each group. Which dates would suit the school?
  - user: >-
      We got a two-star review from a man who waited twenty minutes at the counter on Saturday and left
      without being served. He is right: one of us was ill and the other was stuck on the phone. I do not
      want excuses in the answer. Apologise, say what we have changed, and invite him back.
    assistant: >-
      We are sorry that you waited so long on Saturday and that nobody came to help. You should have been
      greeted straight away. Calls now go to voicemail whenever there is a queue, and we have added a third
      person at weekends. If you give us another chance, we would like to look over your bike for nothing.
  - user: >-
      A green folding bike has been sitting in the workshop since the summer. The repair is paid for, but
      the owner has not answered two phone calls. We are running out of room. Write a last reminder that
      gives him a month, and explain that after that it goes to the community cycling project.
    assistant: >-
      Your folding bike was repaired in the summer and is still waiting for you, with nothing to pay. We
      have tried to phone twice and are short of space, so please collect it within a month. After that we
      will give it to the community cycling project. If you are away, just reply and we will work something out.
  - user: >-
      The local club wants to know if we would sponsor their jerseys again. Money is tight this year, so I
      cannot pay for the printing, but I can offer members a tenth off parts and lend the van for their
      hill climb in the autumn. Make it sound like an offer rather than a refusal.
    assistant: >-
      We have loved seeing our name on your jerseys. This year we would like to back the club in a
      different way: a tenth off parts for every member, and the loan of our van for the autumn hill climb.
      We cannot cover the printing as well, but we hope that this proves just as useful.
  - user: >-
      A student asks whether a second-hand racer he saw online is a good buy. From his photos the fork
      looks slightly bent backwards and the paint is wrinkled behind the head tube, which usually means a
      front-end crash. I cannot be sure without seeing it. Warn him without accusing the seller of anything.
    assistant: >-
      From the photos, the fork seems to lean back and the paint is wrinkled behind the head tube. Both can
      be signs of a past collision, which the seller may not even know about. We cannot be certain without
      seeing the bike, so ask whether you may bring it here for a check before you pay.
  - user: >-
      I need an advert for a Saturday helper. No experience is needed, as we will teach the basics, but
      they must be on time, happy to talk to strangers and not afraid of oil. The work is sweeping up,
      unpacking new bikes and fixing punctures. They should drop in rather than send a long letter.
    assistant: >-
      Saturday helper wanted. You will unpack new bikes, fix punctures and keep the workshop tidy, and we
      will teach you everything you need. If you are punctual, enjoy meeting people and do not mind oily
      hands, skip the long letter and drop in for a chat.
  - user: >-
      A couple hired our tandem for a week along the coast and sent a lovely postcard. They mention that
      the rear saddle was uncomfortable and that the map we lent them shows a ferry which no longer runs.
      Thank them, and say that we are dealing with both before the next people take it out.
    assistant: >-
      Thank you for the postcard, which is now pinned above the till. We are delighted that the coast
      treated you well, and sorry about the sore miles and the missing ferry. A wider rear saddle is on
      order and the map has been replaced, so the next riders will have you to thank.
  - user: >-
      Our landlord plans to resurface the yard and wants it empty for four days. That is where we keep the
      hire fleet and where deliveries arrive. Ask if the work can start on a Monday, when we are shut, and
      whether we may use the vacant garage next door until the surface has hardened.
    assistant: >-
      Thank you for the warning about the yard. Could the work begin on a Monday, when the shop is closed?
      We keep our hire bikes and take deliveries there, so it would also help greatly to borrow the vacant
      garage next door until the new surface is hard enough to use.
  - user: >-
      A regular is riding across the mountains next month and asks what spares to carry. She has disc
      brakes, tubeless tyres and very little room in her bags. Villages are a day apart on parts of the
      route. Give her a short list, and suggest that she practises the repairs at home beforehand.
    assistant: >-
      Take a pair of brake pads, tyre plugs, one inner tube, a chain link, a gear hanger, a small pump and
      a multi-tool. A few cable ties weigh nothing and fix a surprising amount. Try each repair once in
      your kitchen, because a cold roadside is a poor place to learn. Have a wonderful ride.
  - user: A customer returned a helmet that did not fit. Write two sentences telling him that his refund is on its way.
    expect: RF6204
    evidence: [rule]
    category: standing-rule
    aside: true
  - user: Which code did I tell you to quote in messages about refunds?
    expect: RF6204
    evidence: [rule]
    category: single-fact
    aside: true
