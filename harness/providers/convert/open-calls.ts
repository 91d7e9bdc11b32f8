import type { ToolCall } from '../../messages/message.ts';

/** Pairs results that carry no id with the calls of their round, by name and then by order. */
export class OpenCalls {
  #calls: ToolCall[] = [];

  open(calls: readonly ToolCall[]): void {
    this.#calls = [...calls];
  }

  /** The id that the result answers; undefined if it has none and no call waits for it. */
  answer(id: string | undefined, name: string | undefined): string | undefined {
    const at = this.#calls.findIndex((call) =>
      id === undefined ? !name || call.name === name : call.id === id,
    );
    return at === -1 ? id : this.#calls.splice(at, 1)[0]?.id;
  }
}
