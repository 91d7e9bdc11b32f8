import { h } from '../dom.ts';

const root = document.documentElement;
const systemDark = matchMedia('(prefers-color-scheme: dark)');

/** The value of one of the style sheet's colours, for drawing on a canvas. */
export const colour = (name: string): string => getComputedStyle(root).getPropertyValue(`--${name}`).trim();

/** Follows the system until it is pressed. */
export function themeButton(onChange: () => void): HTMLElement {
  const button = h('button', {
    type: 'button',
    id: 'theme',
    click: () => apply(root.dataset.theme !== 'dark'),
  });
  function apply(dark: boolean): void {
    root.dataset.theme = dark ? 'dark' : 'light';
    button.textContent = dark ? 'Light theme' : 'Dark theme';
    onChange();
  }
  systemDark.addEventListener('change', () => apply(systemDark.matches));
  apply(systemDark.matches);
  return button;
}
