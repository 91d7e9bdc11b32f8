import type { JsonObject } from '../../messages/message.ts';
import type { Model } from '../model.ts';
import { without } from './json.ts';

/** Fields that say how a reply travels or is cached, not what it holds; no recording is keyed on them. */
export const UNKEYED_FIELDS = [
  'stream',
  'stream_options',
  'cache_control',
  'prompt_cache_key',
  'prompt_cache_options',
  'prompt_cache_retention',
] as const;

export function keyedParams(model: Model): JsonObject {
  return without(model.params ?? {}, ...UNKEYED_FIELDS);
}

/** The user's own cache settings, which are sent although they are no part of the key. */
export function cacheParams(model: Model): JsonObject {
  return without(model.params ?? {}, 'stream', 'stream_options', ...Object.keys(keyedParams(model)));
}
