// Parts of a page that follow the broker.

import { button, h, notice } from './dom.js';
import { count } from './format.js';

/**
 * Loads now and then again, for as long as it is on the page. After a failure the last content stays, below the cause.
 */
export function live(load, render, periodMillis = 3000) {
  const trouble = h('div.trouble', { hidden: true });
  const content = h('div.stack', {}, h('p.empty', {}, 'Loading…'));
  const element = h('div.stack', {}, trouble, content);
  let shown;
  let latest = 0;
  const showTrouble = (cause) => {
    // A screen reader reads out every new alert, so one that stays true is left alone.
    if (trouble.textContent !== cause) trouble.replaceChildren(cause && notice('bad', cause));
    trouble.hidden = !cause;
    content.hidden = element.classList.toggle('never-loaded', Boolean(cause) && shown === undefined);
  };
  element.reload = async () => {
    const turn = ++latest;
    try {
      const data = await load();
      if (turn === latest && JSON.stringify(data) !== shown) {
        replaceKeepingPlace(content, [render(data)].flat().filter(Boolean));
        shown = JSON.stringify(data);
      }
      if (turn === latest) showTrouble('');
    } catch (failure) {
      if (turn === latest) showTrouble(failure.message);
    }
  };
  const tick = async () => {
    const isSelecting = !getSelection().isCollapsed && element.contains(getSelection().anchorNode);
    // Replacing a link while it is pressed would swallow the click.
    const isPressing = element.querySelector('a:active, button:active');
    if (!document.hidden && !isSelecting && !isPressing) await element.reload();
    setTimeout(() => element.isConnected && tick(), periodMillis);
  };
  tick();
  return element;
}

/** Keeps the keyboard's focus, and how far tables are scrolled sideways. */
function replaceKeepingPlace(parent, children) {
  const stops = () => [...parent.querySelectorAll('a, button:enabled')];
  const tables = () => [...parent.querySelectorAll('.scroll')];
  const nameOf = (stop) => stop.ariaLabel ?? stop.href ?? stop.textContent;
  const focused = document.activeElement;
  const index = stops().indexOf(focused);
  const scrolls = tables().map((table) => table.scrollLeft);
  parent.replaceChildren(...children);
  tables().forEach((table, at) => (table.scrollLeft = scrolls[at] ?? 0));
  if (index >= 0) {
    const all = stops();
    (all.find((stop) => nameOf(stop) === nameOf(focused)) ?? all[index] ?? all.at(-1))?.focus({ preventScroll: true });
  }
}

/** As `live`, a page at a time. `load` gets where the page starts; its response has `next` and `total`. */
export function paged(load, render) {
  const starts = [0];
  const go = (move) => () => {
    move();
    element.reload();
  };
  const element = live(
    () => load(starts.at(-1)),
    (page) => [
      render(page),
      (starts.length > 1 || page.next >= 0) &&
        h('div.row.end', {},
          h('span.muted', {}, `Page ${starts.length} · ${count(page.total)} in all`),
          button('Previous', go(() => starts.length > 1 && starts.pop()), { disabled: starts.length === 1 }),
          button('Next', go(() => page.next > starts.at(-1) && starts.push(page.next)), { disabled: page.next < 0 })),
    ].flat(),
  );
  element.restart = go(() => starts.splice(1));
  return element;
}

/** A list with a filter by name, and a switch for the broker's own entries. */
export function filtered(noun, load, render) {
  const name = h('input', { type: 'search', name: 'q' });
  const system = h('input', { type: 'checkbox', name: 'system' });
  const list = paged((from) => load({ q: name.value, system: system.checked, from, limit: 50 }), (page) => render(page, name.value));
  name.oninput = system.onchange = list.restart;
  const controls = h('form', { role: 'search', onsubmit: (event) => event.preventDefault() },
    h('label.wide', {}, `Filter ${noun} by name`, name), h('label', {}, `Show system ${noun}`, system));
  return [controls, list];
}
