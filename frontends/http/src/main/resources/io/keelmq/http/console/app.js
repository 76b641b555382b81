// Shows the page that the address names, in the chosen theme.

import { cluster } from './cluster.js';
import { deadLetters } from './dead-letters.js';
import { card, empty, h, link } from './dom.js';
import { group, groups } from './groups.js';
import { log } from './log.js';
import { messages } from './messages.js';
import { overview } from './overview.js';
import { topic, topics } from './topics.js';

const PAGES = new Map(Object.entries({ '': overview, topics, topic, groups, group, messages, 'dead-letters': deadLetters, log, cluster }));
const main = document.querySelector('main');

const notFound = () => [h('h1', {}, 'Not found'), card('', empty('The console has no such page. ', link('Go to the overview', '')))];

function show() {
  const [name, search] = location.hash.replace(/^#\/?/, '').split('?');
  main.replaceChildren(...(PAGES.get(name) ?? notFound)(Object.fromEntries(new URLSearchParams(search))));
  document.title = `${main.querySelector('h1').textContent} · KeelMQ`;
  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = [`#/${name}`, `#/${name}s`].includes(tab.hash) ? 'page' : null;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  document.getElementById('theme').textContent = theme === 'dark' ? 'Light theme' : 'Dark theme';
}

setTheme(localStorage.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'));
document.getElementById('theme').onclick = () => {
  localStorage.theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  setTheme(localStorage.theme);
};
document.getElementById('skip').onclick = () => main.focus();
addEventListener('hashchange', () => {
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
show();
