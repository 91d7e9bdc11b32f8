export type { Message, MessageDraft, ToolCall } from '../harness/messages/message.ts';
export type {
  ModelAnswer,
  ModelCall,
  ServerContext,
  StrategyEnv,
  StrategyFunction,
  StrategyOutput,
} from '../harness/strategy/strategy.ts';
export { defineStrategy } from './custom/define-strategy.ts';
export type { StrategyEntry } from './entry.ts';
export type { ChatMessage } from './production/chat-messages.ts';
export type { ContextState } from './production/thread.ts';
export {
  type Context,
  type ContextSettings,
  createContext,
  type Prepared,
  type SummaryCall,
} from './production.ts';
export { listStrategies } from './resolve.ts';
