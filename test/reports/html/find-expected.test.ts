import { expect, it } from 'vitest';
import { findExpected } from '../../../reports/html/find-expected.ts';

it.each([
  ['red', 'A hundred RED cars', ['RED']],
  ['500', 'Pay 2,500 or 500.', ['500']],
  ['a+b (c)', 'So a+b (c) holds', ['a+b (c)']],
  ['抹茶', '私は抹茶が好き', ['抹茶']],
  ['Porto, 2000 / 2,000; not Lisbon', 'Not Lisbon: Porto, for 2,000', ['Porto', '2,000']],
  ['', 'anything', []],
])('finds %j as whole words in %j', (expected, text, found) => {
  expect([...findExpected(text, expected)].map(([start, end]) => text.slice(start, end))).toEqual(found);
});
