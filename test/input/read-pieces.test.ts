import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { itemsOf, linesOf } from '../../harness/input/read-pieces.ts';
import { project } from '../support/cli.ts';

function reader(read) {
  const user = project();
  return (text) => {
    user.write({ file: text });
    return Array.from(read(`${user.dir}/file`), String);
  };
}

test('the items of a list are those that JSON.parse finds', async () => {
  const items = reader(itemsOf);
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\,[]{}é\n') });
  const lists = fc.array(fc.oneof(fc.jsonValue(), tricky), { minLength: 1 });
  await fc.assert(
    fc.property(lists, fc.nat(2), (list, indent) => {
      const text = JSON.stringify(list, null, indent);
      expect(items(`\uFEFF ${text}\r\n`).map((item) => JSON.parse(item))).toEqual(JSON.parse(text));
    }),
    { seed: 1 },
  );
});

test.each([0, 1, 2])('an escape or a character may span two chunks (offset %i)', (offset) => {
  const list = [' '.repeat(offset) + '",'.repeat(200_000), '語'.repeat(200_000)];
  expect(reader(itemsOf)(JSON.stringify(list)).map((item) => JSON.parse(item))).toEqual(list);
  expect(reader(linesOf)(list.join('\n'))).toEqual(list);
});

test.each(['', '{"a":1}', '[1]\n[2]', '[1,', '[1}', '[INFO] started'])('%j is not one list', (text) => {
  expect(() => reader(itemsOf)(text)).toThrow(SyntaxError);
});

test('a carriage return ends a line only in a file with no line feed', () => {
  const lines = reader(linesOf);
  expect([lines('a\rb'), lines('a\rb\nc')]).toEqual([
    ['a', 'b'],
    ['a\rb', 'c'],
  ]);
});
