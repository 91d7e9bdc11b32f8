import type * as z from 'zod';
import type { FunctionStrategy } from '../harness/strategy/strategy.ts';

/** A strategy's function with what the loop must know about it. */
export interface Runnable extends Pick<FunctionStrategy, 'run' | 'maxTokens' | 'provider' | 'needsWindow'> {
  /** It starts from `env.history` alone, so in a chain it would undo the steps before it. */
  readonly rebuilds?: boolean;
}

/** Where a strategy was written down. */
export interface Site {
  /** What paths in its options are relative to. */
  readonly baseDir: string;
  /** An InputError that points at one of its options, or at the entry itself. */
  readonly error: (message: string, option?: string) => Error;
}

export interface BuiltIn<Schema extends z.ZodObject = z.ZodObject> {
  readonly use: string;
  /** One line for `ctxbench list`. */
  readonly description: string;
  /** A strict object; every option has a description, which editors show. */
  readonly options: Schema;
  /** Called once for a whole run, so the function must keep no state of its own. */
  create(options: z.output<Schema>, site: Site): Runnable | Promise<Runnable>;
}

/** Infers the type of `create`'s options from the schema. */
export function defineBuiltIn<Schema extends z.ZodObject>(builtIn: BuiltIn<Schema>): BuiltIn<Schema> {
  return builtIn;
}
