import type { Conversation } from '../../harness/results/results.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import { packConversation } from './pack-conversation.ts';
import { MISSES, verdictOf } from './page-data.ts';
import { scriptJson } from './script-json.ts';
import { TextTable } from './text-table.ts';

/** After this many conversations have been too large for the room left, the page counts as full. */
const MAX_MISFITS = 8;

const isTroubled = ({ outcome, findings, probes }: Conversation): boolean =>
  outcome.kind === 'error' ||
  findings.some(({ kind }) => kind !== 'never-fired') ||
  probes.some((probe) => MISSES.includes(verdictOf(probe)));

/**
 * Conversations with a miss, finding or error come first, each followed by its control. The rows of the
 * table take turns, so that one strategy's many misses leave room for another's few.
 */
function byPriority(conversations: readonly Conversation[]): Set<number> {
  const cellOf = ({ scenario, model, repeat }: Conversation): string => `${repeat}\0${model}\0${scenario}`;
  const controls = new Map<string, number>();
  const seen = new Map<string, number>();
  const ranked = conversations.map((conversation, id) => {
    if (conversation.strategy === CONTROL) controls.set(cellOf(conversation), id);
    const calm = isTroubled(conversation) ? 0 : 1;
    const queue = `${calm}\0${conversation.model}\0${conversation.strategy}`;
    const place = seen.get(queue) ?? 0;
    seen.set(queue, place + 1);
    return { conversation, id, calm, place };
  });
  ranked.sort((a, b) => a.calm - b.calm || a.place - b.place);
  return new Set(ranked.flatMap(({ conversation, id }) => [id, controls.get(cellOf(conversation)) ?? id]));
}

/** The conversations that fit in `bytes`, and their texts, as JSON. Texts are shortened before any is left out. */
export function fitConversations(
  conversations: readonly Conversation[],
  bytes: number,
): { readonly conversations: string; readonly texts: string } {
  const texts = new TextTable();
  const kept: { id: number; json: string }[] = [];
  let structureBytes = 0;
  let textBytes = 0;
  let misfits = 0;
  for (const id of byPriority(conversations)) {
    const json = scriptJson(packConversation(conversations[id] as Conversation, id, texts));
    const [structure, text] = [Buffer.byteLength(json) + 1, texts.newBytes()];
    if (structureBytes + structure + textBytes + text > bytes) {
      texts.discard();
      if (++misfits === MAX_MISFITS) break;
      continue;
    }
    texts.keep();
    kept.push({ id, json });
    structureBytes += structure;
    textBytes += text;
  }
  kept.sort((a, b) => a.id - b.id);
  return {
    conversations: `[${kept.map(({ json }) => json).join(',')}]`,
    texts: texts.toJson(bytes - structureBytes),
  };
}
