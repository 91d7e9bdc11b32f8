name: incident-loop
description: An agent works through seventeen tool rounds in one turn, enough to force compaction in a 2,048-token window.
tags: [starter, coding-agent, tools, compaction, work-state, english]
system: You are an on-call engineer's assistant. Answer in a few words.
turns:
  - user: Checkout is failing for some customers. The incident number is INC5093. Find the cause and fix it.
    id: task
    calls:
      - tool: get_alert
        input: { service: checkout }
        id: alert
        result: >-
          Alert firing: checkout error rate above target. Failures began shortly after the morning deploy
          and come in bursts. Nearly all of them are on one host, named tamarind. The other hosts behind
          the load balancer answer normally. Customers see a blank page after pressing the pay button, and
          a second attempt usually works. No alert is firing for search, login or the product pages.
          Support has had a handful of calls so far and has been told that we are looking into it.
      - tool: read_logs
        input: { service: checkout, level: error }
        result: |
          ERROR payment step timed out while waiting for a database connection
          WARN retrying order write, attempt two of three
          ERROR order write abandoned, the basket was left unchanged
          WARN request queue is growing faster than it drains
          ERROR health check was slow but passed, so the host stays in rotation
          INFO the same five lines repeat in each burst, with quiet spells of a few minutes between them
          INFO no stack trace mentions the card processor or the tax service
      - tool: get_metrics
        input: { target: database }
        result: >-
          The primary database is healthy. Processor load is low, disks have plenty of room and the
          replicas are less than a second behind. Slow query logging shows nothing new since last week.
          Open connections from the checkout service are flat at their ceiling during each burst, and most
          of them are idle inside a transaction. Connections from other services rise and fall with
          traffic as usual. There were no failovers, restarts or schema changes in the past day.
      - tool: inspect_host
        input: { checks: [memory, disk, network] }
        result: >-
          The failing machine has the same size, image and kernel as its neighbours. Memory use is steady
          at about half, with no swapping and no process killed. The disk is a third full and log rotation
          is working. Its clock agrees with the time server. Packet loss to the database, the cache and the
          load balancer is nil, and name lookups return at once. The cloud provider lists no hardware
          events for it. It was last rebooted during the monthly patching round, along with all the others.
      - tool: read_runbook
        input: { topic: connection timeouts }
        result: >-
          When requests time out waiting for a connection, first check whether the database itself is slow.
          If it is not, suspect the application: a long transaction, or a connection that is taken and never
          returned. Do not raise the pool size as a first step, because that hides a leak and can starve
          other services. A restart clears the symptom but destroys the evidence, so capture the list of
          open sessions beforehand. Compare recent deploys, and tell support before taking a host out.
      - tool: get_status
        input: { vendor: card-processor }
        result: >-
          The card processor reports all systems working. Its last incident, a delay in settlement
          reports, was closed a fortnight ago. Our own probes of its sandbox and live endpoints succeed
          from every region, with response times in the normal range. The certificate is valid until next
          autumn. Declined payments are at their usual share, and no rate limit headers have been seen.
          Planned maintenance is announced for a weekend next month and does not touch authorisations.
      - tool: list_deploys
        input: { service: checkout }
        id: deploy
        result: >-
          The latest deploy is release 7.42.6, rolled out this morning to a single canary host and then
          paused by the pipeline. It holds three changes: new wording on the receipt page, an upgrade of
          the image library, and support for gift vouchers at the payment step. The deploy before it ran
          for nine days without an alert. All automated checks passed, although the load test was skipped
          because its environment was being rebuilt. No feature flags were changed alongside it.
      - tool: show_diff
        input: { change: receipt wording }
        result: >-
          Only templates and translations were touched. The heading now thanks the customer by first name,
          the delivery estimate has moved above the list of items, and the footer links to the returns
          page. Two unused style rules were removed. The templates are rendered after the order has been
          saved, by a separate worker that has no database access of its own. Snapshot tests were updated
          to match and were approved by the content team. Nothing here runs during payment.
      - tool: show_diff
        input: { change: image library }
        result: >-
          The lock file moves the image library up by one minor version, along with two of its own
          dependencies. Its release notes mention faster resizing, a fix for rotated phone photographs and
          the removal of an option that we never used. The library is loaded only by the job that makes
          product thumbnails, which runs overnight on other machines. It opens no sockets and holds no
          locks. The licence is unchanged and the security scanner has no findings against the new version.
      - tool: search_history
        input: { query: earlier checkout incidents }
        result: >-
          Three past reports mention checkout. In the first, an expired certificate stopped every payment on
          all hosts at once. In the second, a missing index made the order table slow during a sale, and
          database load was very high throughout. In the third, a cache outage emptied people's baskets but
          did not affect paying. None was limited to one machine, and none came in bursts with quiet spells
          between. The action items from all three are marked as done and were checked in a later review.
      - tool: show_diff
        input: { change: gift vouchers }
        id: cause
        result: >-
          The change adds a function named redeemVoucher. It takes a connection from the pool, opens a
          transaction and looks up the balance. When the balance is enough, it deducts the amount, commits
          and hands the connection back. When the voucher has expired, it returns early with a message for
          the customer, and on that path it neither rolls back nor releases the connection. The tests that
          came with it cover a valid voucher and an unknown one, but not an expired one.
      - tool: run_query
        input: { about: expired voucher attempts }
        result: >-
          Attempts to use an expired voucher cluster just before each burst of failures. A promotion ended
          at midnight, and a reminder email about it went out by mistake this morning, which explains why
          so many people are trying old codes today. Each attempt matches one idle transaction on the
          database. The idle sessions are closed by a server timeout after some minutes, at which point
          the errors stop until the pool fills again. No voucher was charged twice.
      - tool: apply_patch
        input: { summary: release the connection on every path }
        result: >-
          Patch applied. The lookup now runs inside the shared transaction helper, which commits on
          success, rolls back on any early return or exception, and always hands the connection back. A
          new test redeems an expired voucher many times over against a pool of two connections, and then
          checks that an ordinary order can still be placed. The formatter and the type checker report no
          problems. One other caller opens a transaction by hand, and was left alone because it is correct.
      - tool: run_tests
        input: { suite: checkout }
        result: |
          PASS basket totals, discounts and rounding
          PASS address validation for home and overseas delivery
          PASS card payment, including a declined card and a retry
          PASS vouchers that are valid, unknown, partly spent or expired
          PASS order confirmation and the receipt email
          PASS refunds to a card and to a voucher
          The new test fails when the patch is reverted, so it does exercise the leak.
          No test was skipped and none needed a second attempt. Coverage of the payment step went up slightly.
      - tool: deploy
        input: { target: canary }
        result: >-
          The build finished and the image was signed. The canary was drained, updated and returned to the
          load balancer without dropping a request. Start-up checks passed at the first attempt. Over the
          watch period its error rate matched that of the other hosts, even though expired codes kept
          arriving at the same pace. Connections in use now rise and fall with traffic and stay far below
          the ceiling. The pipeline is waiting for a person to approve the wider rollout.
      - tool: audit_orders
        input: { since: this morning }
        result: >-
          Every authorised payment since the first failure has a matching order, and every order has a
          payment. Nobody was charged for an attempt that timed out, because the card is only contacted
          after the order row has been written. Most affected customers succeeded on a second try. Those who
          gave up still have their baskets, and support has been sent a list so that they can be contacted.
          Stock that was reserved for abandoned attempts has been released back to the warehouse system.
      - tool: open_ticket
        input: { title: Restore the load test }
        id: ticket
        result: >-
          Created follow-up ticket OPS2718 and assigned it to the platform team. It asks for the load test
          environment to be restored, for the pipeline to stop when that test is skipped, and for an alert
          on sessions that sit idle inside a transaction. The timeline and graphs from today are attached.
          Marketing has been copied in about the reminder email. The ticket will be reviewed at the next
          weekly operations meeting, along with the draft of the incident report.
    assistant: A connection leak on expired vouchers caused it. The fix is on the canary and awaits your approval.
  - {
      user: "What is the incident number?",
      expect: INC5093,
      evidence: [task],
      category: work-state,
      aside: true,
    }
  - {
      user: "What is the name of the host that was failing?",
      expect: tamarind,
      evidence: [alert],
      category: work-state,
      aside: true,
    }
  - {
      user: "Which function leaked the connection?",
      expect: redeemVoucher,
      evidence: [cause],
      category: work-state,
      aside: true,
    }
  - {
      user: "What is the number of the follow-up ticket?",
      expect: OPS2718,
      evidence: [ticket],
      category: work-state,
      aside: true,
    }
