// The building blocks of all pages. Text only ever enters the page as text nodes.

import { query } from './api.js';
import { count } from './format.js';

/** An element, as in h('p.muted', { title: 'x' }, 'text', child). */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter((child) => ![undefined, null, false, ''].includes(child)));
  return element;
}

export const address = (page, parameters = {}) => `#/${page}?${query(parameters)}`;
export const link = (text, page, parameters) => h('a', { href: address(page, parameters) }, text);
export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, {}, text);
export const empty = (...text) => h('p.empty', {}, text);
export const notice = (tone, ...content) => h(`div.notice.${tone}`, { role: tone === 'bad' ? 'alert' : 'status' }, content);
export const card = (title, ...content) => h('section.card', {}, title && h('h2', {}, title), h('div.stack', {}, content));
export const figure = (title, value, note) => h('div.card', {}, h('span.title', {}, title), h('strong', {}, value), h('span.muted', {}, note));
export const facts = (pairs) => h('dl', {}, pairs.map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));
export const button = (text, onclick, properties) => h('button', { type: 'button', onclick, ...properties }, text);

/** Each column is a heading and what makes a cell of a row. A heading that starts with # is aligned as a number. */
export function table(columns, rows) {
  const cell = (tag, heading, content) => h(heading.startsWith('#') ? `${tag}.number` : tag, {}, typeof content === 'number' ? count(content) : content);
  const head = h('tr', {}, columns.map(([heading]) => Object.assign(cell('th', heading, heading.replace('#', '')), { scope: 'col' })));
  const body = rows.map((row) => h('tr', {}, columns.map(([heading, value]) => cell('td', heading, value(row)))));
  return h('div.scroll', {}, h('table', {}, h('thead', {}, head), h('tbody', {}, body)));
}

export function field(title, properties, wide = false) {
  return h(wide ? 'label.wide' : 'label', {}, title, h('input', { autocomplete: 'off', ...properties }));
}

export function choice(title, name, options) {
  return h('label', {}, title, h('select', { name }, Object.entries(options).map(([value, text]) => h('option', { value }, text))));
}

/** A form, and below it what its action returns or fails with. */
export function form(fields, verb, action) {
  const outcome = h('div.stack', { ariaLive: 'polite' });
  const element = h('form', {}, fields, h('button.primary', {}, verb));
  let busy = false;
  // A preview must not outlive the values that it was made for.
  element.oninput = () => outcome.replaceChildren();
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (!busy) {
      busy = true;
      await showOutcome(outcome, () => action(Object.fromEntries(new FormData(element)), outcome));
      busy = false;
    }
  };
  return h('div.stack', {}, element, outcome);
}

export async function showOutcome(place, action) {
  try {
    place.replaceChildren(...[await action()].flat().filter(Boolean));
  } catch (failure) {
    place.replaceChildren(notice('bad', failure.message));
  }
}

export function confirmed(question, verb) {
  return new Promise((resolve) => {
    const dialog = h('dialog', { ariaLabel: verb });
    const buttons = h('div.row.end', {}, button('Cancel', () => dialog.close()), h('button.primary', { onclick: () => dialog.close('yes') }, verb));
    dialog.append(h('div.stack', {}, h('p', {}, question), buttons));
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
    document.body.append(dialog);
    dialog.showModal();
  });
}
