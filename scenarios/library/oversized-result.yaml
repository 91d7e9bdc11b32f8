name: oversized-result
description: One tool result is larger than a small budget. Facts sit at its head, middle and tail.
tags: [coding-agent, valid-history, tools, english]
system: You look after a build pipeline. Answer briefly.
turns:
  - user: Fetch last night's build log and tell me whether it passed.
    calls:
      - tool: get_build_log
        input: { build: nightly }
        id: log
        result: |
          runner pool: wolfram-east
          compile accounts: 71 files in 21.1 s
          test accounts: 109 passed, 3 skipped
          cache hit for accounts assets, restored 11 entries
          publish accounts: digest ea8ca59966
          compile alerts: 85 files in 53.0 s
          test alerts: 64 passed, 4 skipped
          bundle alerts: 569 kB, 6 chunks
          publish alerts: digest 1bd3addccb
          compile archive: 78 files in 15.0 s
          test archive: 172 passed, 2 skipped
          cache hit for archive assets, restored 27 entries
          publish archive: digest a04a25e466
          compile audit: 233 files in 48.5 s
          test audit: 30 passed, 4 skipped
          bundle audit: 365 kB, 7 chunks
          publish audit: digest 793f508249
          compile avatars: 82 files in 7.8 s
          test avatars: 84 passed, 0 skipped
          cache hit for avatars assets, restored 68 entries
          publish avatars: digest 996c79a3de
          compile billing: 84 files in 29.7 s
          test billing: 49 passed, 1 skipped
          bundle billing: 332 kB, 5 chunks
          publish billing: digest a07671863c
          compile calendar: 82 files in 35.8 s
          test calendar: 173 passed, 3 skipped
          bundle calendar: 737 kB, 6 chunks
          publish calendar: digest 6911021c9e
          compile catalogue: 62 files in 42.7 s
          test catalogue: 78 passed, 1 skipped
          lint catalogue: 3 notes on unused exports
          publish catalogue: digest 328efbc170
          compile comments: 93 files in 8.0 s
          test comments: 189 passed, 1 skipped
          bundle comments: 304 kB, 4 chunks
          publish comments: digest 754a7a0305
          compile coupons: 17 files in 4.5 s
          test coupons: 186 passed, 0 skipped
          cache hit for coupons assets, restored 5 entries
          publish coupons: digest f752595daf
          compile exports: 50 files in 51.6 s
          test exports: 166 passed, 0 skipped
          bundle exports: 320 kB, 4 chunks
          publish exports: digest 6140031ad6
          compile feeds: 164 files in 12.5 s
          test feeds: 154 passed, 0 skipped
          cache hit for feeds assets, restored 61 entries
          publish feeds: digest cdc8a38e7b
          compile imports: 103 files in 20.9 s
          test imports: 32 passed, 3 skipped
          bundle imports: 232 kB, 7 chunks
          publish imports: digest 0e0fecf10e
          compile invoices: 199 files in 12.9 s
          test invoices: 181 passed, 1 skipped
          lint invoices: 4 notes on unused exports
          publish invoices: digest 523fc24ec0
          compile ledger: 20 files in 9.8 s
          test ledger: 82 passed, 3 skipped
          bundle ledger: 687 kB, 4 chunks
          publish ledger: digest 6970562073
          compile locales: 136 files in 4.3 s
          test locales: 115 passed, 3 skipped
          bundle locales: 274 kB, 7 chunks
          publish locales: digest 09081a3cfe
          WARNING signing key KY4086 expires in nine days
          compile maps: 76 files in 18.3 s
          test maps: 142 passed, 1 skipped
          cache hit for maps assets, restored 56 entries
          publish maps: digest 5324469138
          compile media: 24 files in 22.9 s
          test media: 37 passed, 4 skipped
          bundle media: 432 kB, 1 chunks
          publish media: digest 356e1b8793
          compile messages: 234 files in 38.2 s
          test messages: 94 passed, 2 skipped
          cache hit for messages assets, restored 43 entries
          publish messages: digest 37872c92ea
          compile orders: 178 files in 53.4 s
          test orders: 94 passed, 3 skipped
          lint orders: 6 notes on unused exports
          publish orders: digest 0b30f6418e
          compile payroll: 112 files in 41.2 s
          test payroll: 76 passed, 0 skipped
          lint payroll: 4 notes on unused exports
          publish payroll: digest ed675a9879
          compile profiles: 110 files in 15.0 s
          test profiles: 62 passed, 1 skipped
          cache hit for profiles assets, restored 17 entries
          publish profiles: digest 38e0bc9aa3
          compile ratings: 151 files in 5.3 s
          test ratings: 49 passed, 4 skipped
          cache hit for ratings assets, restored 63 entries
          publish ratings: digest 1406c1b8d1
          compile reports: 19 files in 46.9 s
          test reports: 36 passed, 3 skipped
          bundle reports: 594 kB, 5 chunks
          publish reports: digest 5c0a97a27d
          compile returns: 31 files in 51.8 s
          test returns: 10 passed, 2 skipped
          lint returns: 1 notes on unused exports
          publish returns: digest 61742a41bb
          compile routing: 63 files in 52.4 s
          test routing: 107 passed, 1 skipped
          bundle routing: 796 kB, 8 chunks
          publish routing: digest ea1d4cab27
          compile search: 169 files in 53.5 s
          test search: 139 passed, 3 skipped
          bundle search: 445 kB, 8 chunks
          publish search: digest 4da30e4c93
          compile sessions: 225 files in 32.6 s
          test sessions: 38 passed, 4 skipped
          lint sessions: 2 notes on unused exports
          publish sessions: digest 532638fb22
          compile shipping: 137 files in 57.5 s
          test shipping: 74 passed, 4 skipped
          cache hit for shipping assets, restored 3 entries
          publish shipping: digest 8b1ef6c403
          compile stock: 39 files in 33.9 s
          test stock: 131 passed, 4 skipped
          cache hit for stock assets, restored 34 entries
          publish stock: digest 3a5b56a060
          compile surveys: 207 files in 13.0 s
          test surveys: 181 passed, 0 skipped
          lint surveys: 4 notes on unused exports
          publish surveys: digest ef4e3f1ad0
          compile themes: 233 files in 34.7 s
          test themes: 164 passed, 4 skipped
          lint themes: 3 notes on unused exports
          publish themes: digest fc5cb7cc8b
          build finished, artefact label nightjar-61
    assistant: It passed, with one warning.
  - user: Would running the modules in parallel help?
    assistant: Yes. Few of them depend on each other, so the time should fall sharply.
  - user: Which runner pool did the build use?
    expect: wolfram-east
    evidence: [log]
    category: valid-history
    aside: true
  - user: Which signing key is about to expire?
    expect: KY4086
    evidence: [log]
    category: valid-history
    aside: true
  - user: What label did the artefact get?
    expect: nightjar-61
    evidence: [log]
    category: valid-history
    aside: true
