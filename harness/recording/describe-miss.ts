import type { JsonObject } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import { withoutCredentials } from '../providers/transport/secrets.ts';
import type { FixtureFile } from './fixture-file.ts';
import type { Recording, Sample } from './recording.ts';
import { type Item, itemsOf, type KeyedRequest, requestDigest } from './request-key.ts';

export interface Miss {
  /** Equal for misses with the same root. */
  readonly group: string;
  readonly detail: string;
}

const CONTEXT = 40;
/** The most recordings that are compared with a missed request. */
const CANDIDATES = 200;

/** Both texts around the first character at which they differ. */
function contrast(recorded: unknown, now: unknown): string {
  const [before, after] = [recorded, now].map((value) => JSON.stringify(value) ?? 'nothing') as [
    string,
    string,
  ];
  const at = sharedPrefix(before.split(''), after.split(''));
  const from = Math.max(0, at - CONTEXT);
  const clip = (text: string): string =>
    `${from > 0 ? '…' : ''}${text.slice(from, at + CONTEXT)}${text.length > at + CONTEXT ? '…' : ''}`;
  return `\n  recorded: ${clip(before)}\n  now:      ${clip(after)}`;
}

const digests = (items: readonly Item[]): string[] => items.map(({ digest }) => digest);

function likeness(recording: Recording, request: KeyedRequest, wanted: readonly string[]): number {
  const { head, last } = recording.request();
  const held = digests(itemsOf(last));
  const inPlace = wanted.filter((digest, at) => digest === held[at]).length;
  const atEnd = sharedPrefix(held.toReversed(), wanted.toReversed());
  const share = Math.max(inPlace, atEnd) / Math.max(held.length, wanted.length, 1);
  return share + Number(held.length === wanted.length) / 2 + Number(head.digest === request.head.digest);
}

function changedSettings(recorded: KeyedRequest, { head }: KeyedRequest): Miss {
  const flat = ({ provider, settings }: KeyedRequest['head']): JsonObject => ({
    provider,
    ...withoutCredentials(settings),
  });
  const [before, after] = [flat(recorded.head), flat(head)];
  const key = Object.keys({ ...before, ...after }).find(
    (each) => JSON.stringify(before[each]) !== JSON.stringify(after[each]),
  );
  if (key === undefined) {
    const group = `a credential in the params of ${head.model} changed`;
    return { group, detail: `${group}. One under \`headers\` or \`apiKeyEnv\` may change freely.` };
  }
  const group = `the setting "${key}" of ${head.model} changed`;
  return { group, detail: `${group}:${contrast(before[key], after[key])}` };
}

function changedMessages(
  recorded: readonly Item[],
  items: readonly Item[],
  known: ReadonlySet<string>,
): Miss {
  const at = sharedPrefix(digests(recorded), digests(items));
  const [before, after] = [recorded[at], items[at]];
  const isSystem = (item: Item | undefined): boolean =>
    (item?.value as JsonObject | undefined)?.role === 'system';
  const reselected = !after || known.has(after.digest);
  let group = reselected ? 'the strategy picks other messages than it did' : 'a message changed';
  if (isSystem(before) || isSystem(after)) group = 'the system prompt changed';
  const place = `first difference at message ${at + 1} of ${items.length}`;
  return { group, detail: `${group}; ${place}:${contrast(before?.value, after?.value)}` };
}

interface Upgrade {
  /** Text that only this version sends. */
  readonly sign: RegExp;
  /** Whether a fixture came before the change. Default: whether the recordings near the request lack the sign. */
  readonly predates?: (file: FixtureFile) => boolean;
  readonly group: string;
  readonly step: string;
}

const UPGRADES: readonly Upgrade[] = [
  {
    sign: /(?:secret|email|phone|card|redacted)-\d{4}\b|secret-[\da-f]{8}/,
    group: 'the transcript is now redacted, and the recording was made with other text',
    step: "Delete the scenario's fixture, which may hold the originals, and run with --record. `redact: false` keeps personal data, but never a credential.",
  },
  {
    sign: /Call no tool yet\.\\n/,
    group: '`probes: auto` now asks one question for each step',
    step: 'Run with --record, then with --update-baseline.',
  },
  {
    sign: /What must be remembered|Shorten these notes to|<current_task>|\[Notes on the conversation so far]/,
    // `compact` may now make a call that holds no new text, so only the fixture's age tells.
    predates: (file) => file.isVersion1,
    group:
      'the built-in prompts of `summary` and `compact` have changed, and `compact` now fires by billed tokens',
    step: 'Run with --record, then with --update-baseline.',
  },
];

const textOf = ({ head, last }: KeyedRequest): string =>
  JSON.stringify([head.settings, itemsOf(last).map(({ value }) => value)]);

/** It quotes neither request, since the recorded one may hold what is now swapped. */
function changedByUpgrade(
  file: FixtureFile,
  near: readonly Recording[],
  request: KeyedRequest,
): Miss | undefined {
  const text = textOf(request);
  const lack = (sign: RegExp): boolean =>
    near.length > 0 && !near.some((each) => sign.test(textOf(each.request())));
  const upgrade = UPGRADES.find(({ sign, predates }) => sign.test(text) && (predates?.(file) ?? lack(sign)));
  return upgrade && { group: upgrade.group, detail: `${upgrade.group}. ${upgrade.step}` };
}

/** Says how a request differs from the recording that is most like it. */
export function describeMiss(file: FixtureFile, request: KeyedRequest, sample: Sample): Miss {
  const all = [...file.recordings.values()];
  const { model } = request.head;
  const ofModel = all.filter((each) => each.request().head.model === model);
  if (ofModel.length === 0) {
    const others = [...new Set(all.map((each) => each.request().head.model))];
    const group = `nothing is recorded for ${model}`;
    return {
      group,
      detail: `${group} in this scenario${others.length > 0 ? `, only for ${others.join(', ')}` : ''}`,
    };
  }

  const same = ofModel.filter((each) => requestDigest(each.request()) === requestDigest(request));
  if (same.length > 0) {
    const detail = same.some(({ repeat }) => repeat === sample.repeat)
      ? `this request is made for time ${sample.occurrence} in the conversation, which is more often than was recorded`
      : `repeat ${sample.repeat} is not recorded`;
    return { group: 'more samples are needed than were recorded', detail };
  }

  const items = itemsOf(request.last);
  const wanted = digests(items);
  const remoteness = (each: Recording): number =>
    Math.abs(each.turn - sample.turn) * 2 + Number(each.repeat !== sample.repeat);
  const alike = ofModel.filter(({ purpose }) => purpose === sample.purpose);
  const near = alike.sort((a, b) => remoteness(a) - remoteness(b)).slice(0, CANDIDATES);
  const scored = near.map((each) => ({
    each,
    score: likeness(each, request, wanted) - remoteness(each) / 4,
  }));
  const nearest = scored.sort((a, b) => b.score - a.score)[0]?.each.request();
  const upgrade = changedByUpgrade(file, near, request);
  if (upgrade) return upgrade;
  if (!nearest) {
    const group = `no ${sample.purpose} call is recorded for ${model}`;
    return { group, detail: `${group} in this scenario` };
  }
  if (nearest.head.digest !== request.head.digest) return changedSettings(nearest, request);
  const known = new Set(near.flatMap((each) => digests(itemsOf(each.request().last))));
  return changedMessages(itemsOf(nearest.last), items, known);
}
