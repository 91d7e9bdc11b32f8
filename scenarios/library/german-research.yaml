name: german-research
description: Archive research, in German, with two look-alike shelf marks and a name from early in the chat.
tags: [research, look-alike, single-fact, german]
system: Du hilfst bei einer Archivrecherche. Antworte knapp und auf Deutsch.
turns:
  - user: Ich schreibe über eine alte Papiermühle. Gegründet hat sie eine Witwe namens Größwang.
    assistant: Eine Gründerin ist für die Zeit bemerkenswert.
    id: name
  - user: Wo finde ich am ehesten etwas über die Arbeiter?
    assistant: In Kirchenbüchern, Lohnlisten und den Akten der Zunft.
  - user: Die Lohnlisten liegen unter der Signatur PM4172.
    assistant: Bestelle sie am besten einige Tage vorher.
    id: lohn
  - user: Die alte Handschrift kann ich kaum lesen.
    assistant: Lege dir aus sicheren Wörtern ein Alphabet des Schreibers an.
  - user: Die Baupläne haben übrigens die Signatur PM4712.
    assistant: Großformate werden oft in einem eigenen Saal vorgelegt.
  - user: Darf ich im Lesesaal fotografieren?
    assistant: Meistens ja, ohne Blitz und nur für den eigenen Gebrauch.
  - user: Wie datiere ich ein Blatt ohne Jahreszahl?
    assistant: Über das Wasserzeichen und die darin erwähnten Personen.
  - user: Lohnt sich ein Blick in alte Zeitungen?
    assistant: Ja, vor allem wegen der Anzeigen und der Berichte über Brände.
  - {
      user: "Wie hieß die Gründerin?",
      expect: Größwang,
      evidence: [name],
      category: single-fact,
      aside: true,
    }
  - user: Nenne nur die Signatur der Lohnlisten.
    expect: { all: [PM4172], none: [PM4712] }
    evidence: [lohn]
    category: look-alike
    aside: true
