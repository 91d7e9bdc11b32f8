import { resolve } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../harness/errors/errors.ts';
import { type Document, readDocument } from '../../harness/input/document.ts';
import { readText } from '../../harness/input/read-text.ts';
import type { JsonObject, ProviderName, ToolDefinition } from '../../harness/messages/message.ts';
import { PROVIDERS } from '../../harness/providers/providers.ts';
import type { ScenarioTool } from '../../harness/scenario/scenario.ts';
import type { AnyScenario } from '../../harness/scenario/stored-scenario.ts';
import { atPlace } from './at-place.ts';
import { nameGuard } from './names.ts';
import type { SuiteSettings } from './schema.ts';

const toolsSchema = z.array(z.record(z.string(), z.unknown())).min(1);

function providerOf(tool: JsonObject): ProviderName {
  if ('function' in tool) return 'openai-chat';
  if ('functionDeclarations' in tool) return 'gemini';
  return 'parameters' in tool || tool.type === 'function' ? 'openai' : 'anthropic';
}

function definitionsOf(tool: JsonObject): ToolDefinition[] {
  // A provider's own tool, such as web search, has a hidden definition whose tokens cannot be counted.
  if (![undefined, 'function', 'custom'].includes(tool.type as string | undefined)) {
    throw new InputError(`"${tool.type}" is not a function tool, so it cannot be played. Remove it.`);
  }
  return PROVIDERS[providerOf(tool)].inbound.tools({ tools: [tool] });
}

/** A list of definitions, or a request body that holds one under `tools`. */
function readTools(file: string): ScenarioTool[] {
  const document = readDocument(file);
  const base = Array.isArray(document.value) ? [] : ['tools'];
  const claim = nameGuard(document, 'tool', 'Remove one.');
  return (document.parse(toolsSchema, base) as JsonObject[]).flatMap((tool, at) =>
    atPlace(document, [...base, at], () => definitionsOf(tool)).map((definition) => {
      claim(definition.name, [...base, at]);
      return { ...definition, results: [] };
    }),
  );
}

function readPrompt(file: string): string {
  // Editors differ on the last line break, and a changed prompt misses every recording.
  const prompt = readText(file).trim();
  if (prompt === '') throw new InputError('the file is empty. Write the prompt in it, or remove this key.');
  return prompt;
}

/** Gives a function that adds `systemFile` and `toolsFile` to a scenario that has no prompt or no tools. */
export function readProductionSetup(
  document: Document,
  settings: SuiteSettings,
  dir: string,
): (scenario: AnyScenario) => AnyScenario {
  function readAt<Value>(key: 'systemFile' | 'toolsFile', read: (file: string) => Value): Value | undefined {
    const file = settings[key];
    return file === undefined ? undefined : atPlace(document, [key], () => read(resolve(dir, file)));
  }
  const system = readAt('systemFile', readPrompt);
  const tools = readAt('toolsFile', readTools) ?? [];
  return (scenario) => ({
    ...scenario,
    system: scenario.system ?? system,
    tools: scenario.tools.length > 0 ? scenario.tools : tools,
  });
}
