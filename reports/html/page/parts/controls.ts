import { h } from '../dom.ts';

export type Option<Value> = readonly [value: Value, label: string];

export function select<Value>(
  label: string,
  options: readonly Option<Value>[],
  chosen: Value,
  onChange: (value: Value) => void,
): HTMLElement {
  const menu = h(
    'select',
    { 'aria-label': label, change: () => onChange((options[menu.selectedIndex] as Option<Value>)[0]) },
    options.map(([value, text]) => h('option', { selected: value === chosen }, text)),
  );
  return h('label', { class: 'control' }, h('span', {}, label), menu);
}

export function checkbox(label: string, checked: boolean, onChange: (checked: boolean) => void): HTMLElement {
  const box = h('input', { type: 'checkbox', checked, change: () => onChange(box.checked) });
  return h('label', { class: 'control' }, box, label);
}
