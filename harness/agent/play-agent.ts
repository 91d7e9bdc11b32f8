import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Cell } from '../conversation/cell.ts';
import { append, forkLine, type Line, startLine } from '../conversation/line.ts';
import { beginTurn, endTurn, systemMessage } from '../conversation/turn.ts';
import { ConversationError } from '../errors/errors.ts';
import type { ConversationOutcome } from '../results/results.ts';
import { NO_MODEL } from '../run/check-plan.ts';
import type { PlayOptions } from '../run/plan.ts';
import type { Turn } from '../scenario/scenario.ts';
import type { AgentStrategy } from '../strategy/strategy.ts';
import { Aligner } from './align.ts';
import { sharedEnvironment } from './environment.ts';
import { type AgentContext, logTurn } from './log-turn.ts';
import { gave, type Habit, habitOf, mainCalls, type SeenCall } from './purpose.ts';
import { PURPOSE_HEADER } from './request.ts';
import { speaks } from './route.ts';
import { NotApplicable, type Script, scriptOf } from './script.ts';
import { type Launch, type Said, Session } from './session.ts';
import { catchUp, type TapedTurn } from './tape.ts';
import { TurnResponder } from './turn-responder.ts';

/** A recording runs dozens of conversations at once, which is too many interpreters to start together. */
const slots = pLimit(Math.max(4, availableParallelism()));

/** The conversation itself or a fork of it, with the process that plays it. */
interface Branch {
  readonly line: Line;
  readonly context: AgentContext;
  readonly served: Map<string, number>;
  readonly tape: TapedTurn[];
  habit: Habit | undefined;
  session: Session | undefined;
}

interface Stage {
  readonly cell: Cell;
  readonly launch: Launch;
  readonly aligner: Aligner;
}

const fork = (main: Branch): Branch => ({
  line: forkLine(main.line),
  context: { ...main.context },
  served: new Map(main.served),
  tape: [...main.tape],
  habit: main.habit,
  session: undefined,
});

async function sessionOf({ cell, launch }: Stage, branch: Branch): Promise<Session> {
  if (branch.session) return branch.session;
  const session = new Session(launch);
  branch.session = session;
  await session.start();
  await catchUp(session, branch.tape, branch.line.broken && cell.plan);
  return session;
}

async function stop(branch: Branch): Promise<void> {
  const { session } = branch;
  branch.session = undefined;
  await session?.stop();
}

/** The turn's main calls, provided that it went in a way that gives true figures. */
function checkedMainCalls(
  cell: Cell,
  session: Session,
  { question, steps }: Script,
  { calls, results }: TurnResponder,
  { reply, fault }: Said,
): SeenCall[] {
  const main = mainCalls(calls, question, reply);
  const final = main.at(-1);
  const failure = final?.answer.failure;
  if (final && failure && !final.lookedMain && failure.reason !== 'overflow') {
    throw new ConversationError('provider', `${final.model.name} failed: ${failure.message}`);
  }
  if (fault && !failure) throw fault;
  if (calls.length === 0) {
    throw session.problem(
      'replied without calling the model through ctxbench. Let its SDK take the base URL and key from the environment.',
    );
  }
  const other = main.find(({ model }) => model.name !== cell.model.name);
  if (other)
    throw new NotApplicable(`the agent's replies come from ${other.model.name}, not from ${cell.model.name}`);

  const misplaced = final?.step && !final.request.declared && !gave(final, reply ?? '');
  if (!final || misplaced || main.filter(({ step }) => step).length < steps.length) {
    throw session.problem(
      `made no call that could be told to be its main one${steps.length > 0 ? ' and be given the scripted reply' : ''}. Send the header "${PURPOSE_HEADER}: reply" with its main calls, and "${PURPOSE_HEADER}: strategy" with the others.`,
    );
  }
  const unfetched = steps.flatMap((step) => step.reply.toolCalls ?? []).find((call) => !results.has(call));
  if (unfetched) {
    throw new NotApplicable(
      `the agent did not fetch the scripted result of ${unfetched.name} from CTXBENCH_TOOL_URL`,
    );
  }
  return main;
}

async function playTurn(stage: Stage, branch: Branch, turn: Turn, script: Script): Promise<void> {
  const { cell, launch, aligner } = stage;
  const { line, context, served, habit } = branch;
  const { question } = script;
  const firstCall = await beginTurn(cell, line, turn);
  const session = await sessionOf(stage, branch);
  const { mask } = session;
  const responder = new TurnResponder({
    cell,
    line,
    strategy: launch.strategy,
    turn,
    script,
    habit,
    served,
    mask,
  });
  const { calls, results, taped } = responder;
  const said = await session.say(question.content, responder, taped.maxRequests);
  if (responder.error) throw responder.error;

  const main = checkedMainCalls(cell, session, script, responder, said);
  const live = logTurn(
    { cell, line, context, aligner, mask },
    { question, calls, results, main, reply: said.reply },
  );
  branch.habit = habitOf((main[0] as SeenCall).request, question);
  const { answer, request } = main.at(-1) as SeenCall;
  // After a refusal the rest is estimated, on a fresh process for which that request gets a placeholder.
  const refused = answer.failure && request.digest;
  branch.tape.push({ ...taped, replies: taped.replies.filter(([digest]) => digest !== refused) });
  if (refused) await stop(branch);
  await endTurn(cell, line, turn, { firstCall, live });
}

async function playTurns(cell: Cell, strategy: AgentStrategy, { env, signal }: PlayOptions): Promise<void> {
  const { scenario } = cell;
  if (scenario.turns.some(({ probes }) => probes.some(({ atNextRequest }) => atNextRequest))) {
    throw new NotApplicable('its probes interrupt a turn, and an agent can only be asked between turns');
  }
  const scripts = scenario.turns.map(scriptOf);
  const launch = { strategy, scenario, signal, env: sharedEnvironment(cell, strategy, env) };
  const stage = { cell, launch, aligner: new Aligner(cell) };
  const main: Branch = {
    line: startLine(),
    context: { prompt: undefined, held: [], recent: [], unused: [], used: [] },
    served: new Map(),
    tape: [],
    habit: undefined,
    session: undefined,
  };
  const system = systemMessage(scenario);
  if (system) append(main.line, cell.ledger.add(system, { turn: 0, origin: 'script', aside: false }));

  try {
    for (const [at, turn] of scenario.turns.entries()) {
      const branch = turn.aside ? fork(main) : main;
      // When only asides are left, the conversation has no more need of its own process.
      if (turn.aside && main.session && scenario.turns.slice(at).every(({ aside }) => aside)) {
        [branch.session, main.session] = [main.session, undefined];
      }
      try {
        await playTurn(stage, branch, turn, scripts[at] as Script);
      } finally {
        if (turn.aside) await stop(branch);
      }
    }
  } finally {
    await stop(main);
  }
}

/** Plays a conversation with an outside program, which sees the harness as its model provider. */
export async function playAgent(
  cell: Cell,
  strategy: AgentStrategy,
  options: PlayOptions,
): Promise<ConversationOutcome> {
  const { provider } = strategy;
  try {
    if (provider && cell.model !== NO_MODEL && !speaks(cell.model, provider)) {
      throw new NotApplicable(`the agent needs a model of the ${provider} provider`);
    }
    await slots(() => playTurns(cell, strategy, options));
    return { kind: 'finished' };
  } catch (error) {
    if (error instanceof NotApplicable) return { kind: 'not-applicable', reason: error.message };
    throw error;
  }
}
