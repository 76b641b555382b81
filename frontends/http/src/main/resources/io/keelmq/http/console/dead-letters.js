import { change, read } from './api.js';
import { badge, button, card, confirmed, empty, h, link, notice, showOutcome, table } from './dom.js';
import { counted, time } from './format.js';
import { paged } from './live.js';
import { preview } from './messages.js';

export function deadLetters({ group }) {
  return group ? ofGroup(group) : [h('h1', {}, 'Dead letters'), h('p.lead', {}, 'Messages that a group has given up on. Choose a group to read and resend them.'), card('', groupsWithLetters())];
}

function groupsWithLetters() {
  return paged((from) => read('groups', { withDeadLetters: true, from, limit: 50 }), (page) => page.total
    ? table([['Group', (group) => link(group.name, 'dead-letters', { group: group.name })], ['#Dead letters', (group) => group.deadLetters]], page.groups)
    : empty('No group has dead letters. A message becomes one when its last retry has failed.'));
}

function ofGroup(group) {
  const outcome = h('div.stack', { ariaLive: 'polite' });
  const resend = (parameters) => showOutcome(outcome, async () => {
    let resent = 0;
    for (let from = 0; from >= 0;) {
      const page = await change('dead-letters/resend', { group, from, limit: 200, ...parameters });
      resent += page.resent;
      from = page.next;
    }
    await list.reload();
    return notice('good', `Resent ${counted(resent, 'dead letter')} to group ${group}.`);
  });
  const resendAll = (page) => async () =>
    (await confirmed(`Resend ${counted(page.total, 'dead letter')} to group ${group}? Those that were resent before are skipped.`, 'Resend all'))
    && resend({ before: page.end });
  const list = paged((from) => read('dead-letters', { group, from, limit: 50 }), (page) => page.total
    ? [
      h('div.row.end', {}, h('span.muted', {}, 'A resend goes to this group alone, with fresh retries.'), button('Resend all…', resendAll(page))),
      table([
        ['Died', (letter) => h('time', {}, time(letter.storeTime))],
        ['Topic', (letter) => letter.origin],
        ['Reason', (letter) => (letter.reason ?? 'RETRIES_EXHAUSTED').toLowerCase().replaceAll('_', ' ')],
        ['Keys', (letter) => letter.keys.join(' ')],
        ['Body', preview],
        ['Trace', (letter) => link('Trace', 'messages', { key: letter.id })],
        ['#Resend', (letter) => (letter.resent ? badge('resent', 'good') : button('Resend', () => resend({ id: letter.id }), { ariaLabel: `Resend ${letter.id}` }))],
      ], page.letters),
    ]
    : empty('This group has no dead letters.'));
  return [h('h1', {}, `Dead letters of ${group}`), card('', outcome, list)];
}
