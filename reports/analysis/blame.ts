import type { Brief, Cause, ProbeResult, Results } from '../../harness/results/results.ts';
import { keyOf } from './key-of.ts';

function playOf({ scenario, model, repeat }: Brief): string {
  return keyOf(scenario, model, repeat);
}

function causeOf(
  { cause }: ProbeResult,
  control: ProbeResult | undefined,
  fired: boolean,
): Cause | undefined {
  if (cause === 'strategy' && control?.recalled === false) return 'both';
  // A strategy that changed no request cannot have changed the answer.
  if (cause === 'model' && control?.recalled === true && fired) return 'changed-context';
  return cause;
}

/** Blames each wrong answer in view of the control's answer. Applying it again changes nothing. */
export function blamed<Each extends Brief>(
  conversations: readonly Each[],
  control: string | undefined,
): Each[] {
  const isControl = ({ strategy }: Brief): boolean => strategy === control;
  const controls = new Map(conversations.filter(isControl).map((each) => [playOf(each), each.probes]));
  return conversations.map((conversation) => {
    if (isControl(conversation)) return conversation;
    const theirs = controls.get(playOf(conversation));
    const probes = conversation.probes.map((probe, place) => {
      const cause = causeOf(probe, theirs?.[place], conversation.fired);
      return cause === probe.cause ? probe : { ...probe, cause };
    });
    return { ...conversation, probes };
  });
}

export const blame = <Each extends Brief>(results: Results<Each>): Results<Each> => ({
  ...results,
  conversations: blamed(results.conversations, results.strategies[0]?.name),
});
