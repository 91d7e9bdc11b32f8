import { createRequire } from 'node:module';
import type { PriceCalculation, PriceOptions } from '@pydantic/genai-prices';
import { askedSeconds, GPT_LONG_CACHE } from './cache-defaults.ts';
import { isLoopback } from './endpoint.ts';
import type { Model, Price, Rates } from './model.ts';
import { PROVIDERS } from './providers.ts';

type Catalogue = typeof import('@pydantic/genai-prices');
type Listed = PriceCalculation['model_price'][string];
type Named = Pick<Model, 'id' | 'provider' | 'baseUrl' | 'params'>;

const BEDROCK_ID = /^([a-z-]+\.)?(anthropic|amazon|meta|mistral|deepseek|openai|qwen|cohere)\.[a-z]/;
/** A tag, a file or a size, as in `deepseek-r1:8b`: weights that run on this machine cost no vendor's price. */
const OWN_WEIGHTS = /:|gguf|\db\b/i;
const OLLAMA_PORT = '11434';

/** The catalogue's entries for a model, best first: that of the host that serves it, then that of its maker. */
function* entriesFor(model: Named): Generator<PriceCalculation> {
  const { id, provider, baseUrl, params } = model;
  const bare = id.slice(id.lastIndexOf('/') + 1);
  const onBedrock = BEDROCK_ID.test(bare);
  const ownWeights = OWN_WEIGHTS.test(id) || URL.parse(baseUrl ?? '')?.port === OLLAMA_PORT;
  if (!onBedrock && ownWeights && isLoopback(model, {})) return;
  const { calcPrice } = createRequire(import.meta.url)('@pydantic/genai-prices') as Catalogue;
  const { vendor } = PROVIDERS[provider];
  const searches: readonly (readonly [string, PriceOptions] | false)[] = [
    baseUrl !== undefined && [id, { providerApiUrl: baseUrl }],
    onBedrock && [bare, { providerId: 'aws' }],
    [id, { providerId: vendor }],
    [bare, {}],
    [bare === id ? `${vendor}/${id}` : id.replace(/^openrouter\//, ''), { providerId: 'openrouter' }],
  ];
  const tier = params?.service_tier ?? params?.serviceTier;
  const priceContext = typeof tier === 'string' ? { service_tier: tier } : undefined;
  for (const search of searches) {
    const entry = search && calcPrice({}, search[0], { ...search[1], priceContext });
    if (entry) yield entry;
  }
}

function rateAbove(listed: Listed, tokens: number): number | undefined {
  if (typeof listed !== 'object') return listed;
  return listed.tiers.findLast((tier) => tier.start <= tokens)?.price ?? listed.base;
}

function priceOf(
  { model_price: listed }: PriceCalculation,
  writeRate: number | undefined,
): Price | undefined {
  if (listed.input_mtok === undefined || listed.output_mtok === undefined) return undefined;
  const ratesAbove = (tokens: number): Rates => ({
    input: rateAbove(listed.input_mtok, tokens) as number,
    output: rateAbove(listed.output_mtok, tokens) as number,
    cacheRead: rateAbove(listed.cache_read_mtok, tokens),
    cacheWrite: writeRate
      ? writeRate * (rateAbove(listed.input_mtok, tokens) as number)
      : rateAbove(listed.cache_write_mtok, tokens),
  });
  const starts =
    typeof listed.input_mtok === 'object' ? listed.input_mtok.tiers.map(({ start }) => start) : [];
  const tiers = starts.map((above) => ({ above, ...ratesAbove(above) }));
  return { ...ratesAbove(0), ...(tiers.length > 0 && { tiers }) };
}

/** The window that OpenAI lists for GPT-5 and later includes 128,000 tokens that only the output may use. */
function inputLimit({ id, context_window: window }: PriceCalculation['model']): number | undefined {
  // The catalogue leaves these out.
  if (!window && /^gemini-(2\.5|3(\.1)?)-pro(-preview)?$/.test(id)) return 1_048_576;
  if (!window || window < 400_000 || !/(^|[/.])gpt-[5-9]/.test(id)) return window;
  return window === 400_000 ? 272_000 : 922_000;
}

/** Today's list price, with Claude's shortest cache lifetime, and the largest prompt. Nothing is fetched. */
export function lookUp(model: Named): Pick<Model, 'price' | 'contextWindow' | 'vendor'> {
  const entries = entriesFor(model);
  const best: PriceCalculation | undefined = entries.next().value;
  if (!best) return {};
  const contextWindow =
    inputLimit(best.model) || entries.map((entry) => inputLimit(entry.model)).find(Boolean);
  // The catalogue has no rate for this lifetime.
  const writeRate = askedSeconds(model) === GPT_LONG_CACHE.seconds ? GPT_LONG_CACHE.writeRate : undefined;
  return { price: priceOf(best, writeRate), contextWindow, vendor: best.provider.id };
}
