import type { Usage } from '../provider.ts';
import { defined } from './json.ts';

type Count = number | null | undefined;

/** No real prompt has zero tokens: a server that says so did not count. */
export function usageOf(counts: { readonly [Key in keyof Usage]: Count }): Usage | undefined {
  const { input, output, cached, cacheWrite } = counts;
  if (!input || typeof output !== 'number') return undefined;
  return defined({ input, cached: cached ?? undefined, cacheWrite: cacheWrite ?? undefined, output });
}
