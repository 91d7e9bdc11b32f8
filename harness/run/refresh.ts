import type { Refreshes } from '../recording/fixture-file.ts';
import type { Plan, PlayOptions } from './plan.ts';

/** Which models a refresh asks anew. Under a model filter, a summariser's replies stay: the other models rest on them. */
export function refreshedModels(plan: Plan, { refresh }: PlayOptions): Refreshes | undefined {
  if (!refresh) return undefined;
  const filtered = plan.models.length < plan.namedModels.length;
  return (name) => !filtered || plan.models.some((model) => model.name === name);
}
