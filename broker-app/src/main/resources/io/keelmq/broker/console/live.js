// Parts of a page that follow the broker.

import { button, h, notice } from './dom.js';
import { count } from './format.js';

/**
 * Loads now and then again, for as long as it is on the page. After a failure the last content stays, below the cause.
 * `render` may return nothing if it has changed the page itself.
 */
export function live(load, render, periodMillis = 3000) {
  const trouble = h('div', { hidden: true });
  const content = h('div.stack', {}, h('p.empty', {}, 'Loading…'));
  const element = h('div.stack', {}, trouble, content);
  let shown;
  let latest = 0;
  element.reload = async () => {
    const turn = ++latest;
    try {
      const data = await load();
      if (turn === latest && JSON.stringify(data) !== shown) {
        shown = JSON.stringify(data);
        replaceKeepingFocus(content, [render(data)].flat().filter(Boolean));
      }
      trouble.hidden = true;
    } catch (failure) {
      trouble.replaceChildren(notice('bad', failure.message));
      trouble.hidden = false;
      if (shown === undefined) content.replaceChildren();
    }
  };
  const tick = async () => {
    const isSelecting = !getSelection().isCollapsed && element.contains(getSelection().anchorNode);
    if (!document.hidden && !isSelecting) await element.reload();
    setTimeout(() => element.isConnected && tick(), periodMillis);
  };
  tick();
  return element;
}

function replaceKeepingFocus(parent, children) {
  const stops = () => [...parent.querySelectorAll('a, button, summary')];
  const focused = stops().indexOf(document.activeElement);
  parent.replaceChildren(...children);
  stops()[focused]?.focus({ preventScroll: true });
}

/** As `live`, a page at a time. `load` gets where the page starts; its answer has `next` and `total`. */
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
          h('span.muted', {}, `Page ${starts.length}, of ${count(page.total)} rows`),
          Object.assign(button('Previous', go(() => starts.pop())), { disabled: starts.length === 1 }),
          Object.assign(button('Next', go(() => starts.push(page.next))), { disabled: page.next < 0 })),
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
  const controls = h('form', { onsubmit: (event) => event.preventDefault() },
    h('label.wide', {}, `Filter ${noun} by name`, name), h('label', {}, `Show system ${noun}`, system));
  return [controls, list];
}
