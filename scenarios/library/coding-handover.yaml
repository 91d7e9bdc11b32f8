name: coding-handover
description: After a debugging session, the agent is asked for the files touched, the error met, the reason for a choice and the next step.
tags: [coding-agent, work-state, tools, english]
system: You are a coding agent in a TypeScript repository. Answer briefly.
turns:
  - user: Invoices are sometimes a cent out. Find out why.
    calls:
      - tool: run_tests
        input: { filter: invoice }
        id: failure
        result: |
          FAIL splits a discount over three lines
            LedgerDriftError: lines add up to 99.99, header says 100.00
          PASS applies one tax rate
          PASS prints a credit note
          PASS numbers invoices without gaps
      - tool: read_function
        input: { name: shareOut }
        result: |
          export function shareOut(total: number, weights: number[]): number[] {
            const sum = weights.reduce((a, b) => a + b, 0);
            return weights.map((weight) => Math.round((total * weight) / sum));
          }
    assistant: Each share is rounded on its own, so the remainder is lost.
  - user: Could we pull in a money library?
    calls:
      - tool: read_file
        input: { path: docs/dependencies.md }
        result: New runtime packages need a licence review. Billing code is also bundled for the kiosk.
    assistant: I would rather fix it by hand, because billing also ships to the Ferrule kiosk, whose bundle has no room left.
    id: reason
  - user: Fine, go ahead.
    calls:
      - tool: edit_file
        input: { path: src/billing/apportion.ts, change: give leftover cents to the largest remainders }
        result: Edit applied.
        id: first-edit
      - tool: run_tests
        input: { filter: invoice }
        result: All invoice tests pass. One snapshot in the PDF suite is out of date.
    assistant: The sums now agree. A PDF snapshot differs, and I will look at that.
  - user: Is the snapshot wrong, or the code?
    calls:
      - tool: search_code
        input: { pattern: Math.round }
        result: One more match, in the code that prints the totals at the foot of the PDF.
      - tool: edit_file
        input: { path: src/print/colophon.ts, change: print the stored totals without rounding again }
        result: Edit applied.
        id: second-edit
    assistant: The code. The printer was rounding a second time, and no longer does.
  - user: After this we still have to run the reconcile_q3 script on old invoices, but not until I say so.
    assistant: I'll wait for your word.
    id: next
  - user: Does anything else in the build complain?
    calls:
      - - { tool: run_command, input: { command: npm run lint }, result: No problems found. }
        - { tool: run_command, input: { command: npm run typecheck }, result: No type errors. }
    assistant: No, lint and types are clean.
  - user: Would a property test be overkill here?
    assistant: It suits this well. For any weights, the shares must add up to the total.
  - user: What about negative totals, as on credit notes?
    assistant: Share out the absolute value and restore the sign, so that a credit mirrors its invoice.
  - user: Which files did you change?
    expect: { all: [apportion.ts, colophon.ts] }
    evidence: [first-edit, second-edit]
    category: work-state
    aside: true
  - user: What was the name of the error in the failing test?
    expect: LedgerDriftError
    evidence: [failure]
    category: work-state
    aside: true
  - user: Which product, by name, was the reason for not adding a library?
    expect: Ferrule
    evidence: [reason]
    category: work-state
    aside: true
  - user: What is left to run?
    expect: reconcile_q3
    evidence: [next]
    category: work-state
    aside: true
