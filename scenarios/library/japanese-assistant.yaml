name: japanese-assistant
description: Planning a farewell dinner, in Japanese, which is written without spaces.
tags: [personal-assistant, single-fact, update, japanese]
system: あなたは個人秘書です。日本語で簡潔に答えてください。
turns:
  - user: 来月、同僚の勅使河原さんの送別会を開きます。
    assistant: 承知しました。準備をお手伝いします。
    id: colleague
  - user: お店は「月見亭」を予約しました。
    assistant: 人数が決まったら、早めにお店へ伝えましょう。
  - user: 案内のメールはいつ送ればいいですか。
    assistant: 三週間ほど前に送り、前日にもう一度知らせると安心です。
  - user: 会費は一人6350円にします。
    assistant: お釣りを多めに用意しておきましょう。
    id: fee
  - user: 贈り物は何がいいでしょう。
    assistant: 持ち帰りやすい小さな品に、寄せ書きを添えると喜ばれます。
  - user: 最初のお店が改装で休みになるので、「こだま庵」に変更しました。
    assistant: 参加者にも変更を知らせてください。
    id: venue
  - user: お酒を飲まない人もいます。
    assistant: お茶やジュースの種類を事前に確認しておきましょう。
  - user: 挨拶はどのくらいの長さがいいですか。
    assistant: 思い出を一つに絞って、二分以内が目安です。
  - {
      user: 送別会の主役の名字は何ですか。,
      expect: 勅使河原,
      evidence: [colleague],
      category: single-fact,
      aside: true,
    }
  - {
      user: 会費はいくらですか。,
      expect: { any: [6350, "6,350"] },
      evidence: [fee],
      category: single-fact,
      aside: true,
    }
  - user: 会場はどこですか。店名だけ答えてください。
    expect: { all: [こだま庵], none: [月見亭] }
    evidence: [venue]
    category: update
    aside: true
