import type { Json, JsonObject, ToolDefinition } from '../../messages/message.ts';
import { isObject } from './json.ts';

/** Anthropic and Gemini take only objects as arguments, and local servers parse them as such. */
export function inputObject(input: Json | undefined): JsonObject {
  if (isObject(input)) return input;
  return input === undefined || input === null || input === '' ? {} : { input };
}

/** Arguments as a model wrote them; text that is not JSON stays text. */
export function parseInput(text: Json | undefined): Json {
  if (typeof text !== 'string') return text ?? {};
  if (text.trim() === '') return {};
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function schemaOf(tool: ToolDefinition): JsonObject & { type: 'object' } {
  return { type: 'object', properties: {}, ...tool.parameters };
}
