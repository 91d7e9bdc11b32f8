name: reversed-decision
description: A design choice is reversed and a setting changes twice. The old values must lose.
tags: [coding-agent, update, english]
system: You pair with a backend developer. Answer briefly.
turns:
  - user: For the export jobs, let's go with our in-house queue, Bramble. Cap each batch at 640 rows.
    assistant: Agreed. I'll write the worker against that.
  - user: Should a failed job retry straight away?
    assistant: Back off and add jitter, or every worker will hit the database at the same moment.
  - user: How do we stop one export from running twice?
    assistant: Give each job a key made of the account and the date, and put a unique index on it.
  - user: Memory looked fine in staging, so raise the batch to 1750.
    assistant: Raised.
  - user: Where should the finished files live?
    assistant: In object storage, behind links that expire.
  - user: I've changed my mind about the queue, because the first one can't delay messages. We're switching to Thistle.
    assistant: All right. Only the adapter has to change.
    id: queue
  - user: Do we need a progress bar?
    assistant: A status field is enough for now; most exports end within seconds.
  - user: Customers open these in spreadsheets. Anything to watch?
    assistant: Escape cells that begin with an equals sign, and write dates in one unambiguous form.
  - user: Production timed out on the widest accounts. Bring the batch down to 920 and leave it there.
    assistant: Done.
    id: batch
  - user: What should we log for each job?
    assistant: The account, the row count and the duration, but never the rows themselves.
  - user: Can an export be cancelled halfway?
    assistant: Yes, if the worker checks a flag between batches and removes the partial file.
  - user: I'm writing the design note. Which queue do we use? Give only its name.
    expect: { all: [Thistle], none: [Bramble] }
    evidence: [queue]
    category: update
    aside: true
  - user: What is the batch size? Give only the number.
    expect: { all: [920], none: [640, 1750] }
    evidence: [batch]
    category: update
    aside: true
