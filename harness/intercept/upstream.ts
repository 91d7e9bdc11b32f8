import { without } from '../providers/convert/json.ts';
import type { Outcome } from '../providers/provider.ts';
import { send } from '../providers/send.ts';
import { secretsOf } from '../providers/transport/secrets.ts';
import type { ModelCall } from './http-call.ts';

/** What each SDK adds to its base URL. */
const ROUTE = /\/(v1\/messages|responses|chat\/completions|models\/.+:\w+)$/;
/** These describe one client's connection, and the next one writes its own. */
const OWN_HEADER = /^(host|connection|accept.*|content-.*|transfer-encoding|sec-fetch-.*|x-stainless-.*)$/;

function endpointOf({ url, headers }: ModelCall): { baseUrl: string; headers: Record<string, string> } {
  return {
    baseUrl: url.origin + url.pathname.replace(ROUTE, '') + url.search,
    headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !OWN_HEADER.test(name))),
  };
}

export const secretsIn = (call: ModelCall): string[] => secretsOf({ ...endpointOf(call), key: undefined });

/** Makes the call where it was going, with the caller's own key and headers. */
export function sendUpstream(call: ModelCall, id: string): Promise<Outcome> {
  const { provider } = call;
  const body = without(call.body, 'stream', 'stream_options');
  return send({
    model: { id, name: id, provider, cache: false, ...endpointOf(call) },
    body: provider === 'gemini' ? { ...body, model: id } : body,
    env: {},
  });
}
