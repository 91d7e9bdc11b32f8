import { isDeepStrictEqual } from 'node:util';
import type { Cell } from '../conversation/cell.ts';
import { isAside, type Line } from '../conversation/line.ts';
import { systemMessage } from '../conversation/turn.ts';
import type { ToolDefinition } from '../messages/message.ts';
import { schemaOf } from '../providers/convert/tool-input.ts';
import { squeeze } from './quoting.ts';
import { type AgentRequest, promptOf } from './request.ts';

/** Takes the system prompt of an agent's first main request as its own, so that it is not seen as an edit. */
export function adoptPrompt(cell: Cell, line: Line, { messages }: AgentRequest): void {
  const system = systemMessage(cell.scenario);
  const wanted = system?.content.trim() ?? '';
  const prompt = promptOf(messages);
  if (prompt === wanted) return;
  const detail =
    prompt === ''
      ? "the agent does not send the scenario's system prompt, which is in CTXBENCH_SYSTEM"
      : `the agent's system prompt has ${cell.countTokens(prompt)} tokens, and the control's has ${cell.countTokens(wanted)}`;
  cell.findings.add('prompt-differs', line.turn, detail, 'prompt');

  line.fresh = messages
    .filter(({ role }) => role === 'system')
    .map((draft, at) => {
      const edits =
        system && squeeze(draft.content).includes(squeeze(wanted)) ? cell.ledger.of(system) : undefined;
      const facts = { turn: 0, origin: edits ? 'strategy' : 'script', aside: isAside(line), edits } as const;
      return cell.ledger.add({ ...draft, id: edits?.message.id ?? `agent-system.${at}` }, facts).message;
    });
}

const comparable = (tools: readonly ToolDefinition[]): object =>
  Object.fromEntries(tools.map((tool) => [tool.name, [tool.description ?? '', schemaOf(tool)]]));

const namesOf = (tools: readonly ToolDefinition[]): string =>
  tools.map(({ name }) => name).join(', ') || 'none';

/** Checks a main request's tools against the control's, and its system prompt against `first`, the agent's own. */
export function checkPrompt(
  { findings, scenario }: Cell,
  { turn }: Line,
  request: AgentRequest,
  first: string,
): void {
  if (!isDeepStrictEqual(comparable(request.tools), comparable(scenario.tools))) {
    const [theirs, ours] = [namesOf(request.tools), namesOf(scenario.tools)];
    const detail =
      theirs === ours
        ? `the agent defines the tools (${ours}) otherwise than the control`
        : `the agent's tools (${theirs}) are not the control's (${ours})`;
    findings.add('prompt-differs', turn, detail, 'tools');
  }
  // An agent may rewrite its own prompt. Only the scenario's text, or having any, must last.
  const wanted = squeeze(scenario.system ?? '');
  const lasts =
    wanted !== '' && squeeze(first).includes(wanted)
      ? request.messages.some(({ content }) => squeeze(content).includes(wanted))
      : first === '' || promptOf(request.messages) !== '';
  if (!lasts) findings.add('system-prompt-lost', turn, 'the request does not hold the system prompt');
}
