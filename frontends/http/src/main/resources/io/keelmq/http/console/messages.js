import { read } from './api.js';
import { address, badge, card, empty, facts, field, form, h, link, showOutcome, table } from './dom.js';
import { bytes, millisOf, time } from './format.js';

const PAGE_ROWS = 50;
const TONES = { stored: 'accent', consumed: 'good', dead: 'bad', retrying: 'warn', delayed: 'warn', undecided: 'warn', expired: 'warn' };

export function messages(asked) {
  const input = (title, name, properties, wide) => field(title, { name, value: asked[name] ?? '', ...properties }, wide);
  const search = form([
    h('div.row.whole', {}, input('Key or message id', 'key', { placeholder: 'order-1042' }, true), input('Topic', 'topic', { placeholder: 'any, for a key or id' }, true)),
    input('Since', 'since', { type: 'datetime-local', step: 1 }, true),
    input('Until', 'until', { type: 'datetime-local', step: 1 }, true),
    input('Queue', 'queue', { type: 'number', min: 0 }),
    input('From offset', 'offset', { type: 'number', min: 0 }),
  ], 'Search', (values) => {
    history.pushState(null, '', address('messages', values));
    return showOutcome(results, () => find(values));
  });
  const results = h('div.stack', {});
  showOutcome(results, () => find(asked));
  return [h('h1', {}, 'Messages'), card('', search), results];
}

async function find({ key, topic, since, until, queue, offset }) {
  if (key) {
    const found = (await read('trace', { key, topic: topic?.trim() })).messages;
    return found.length ? found.map(traced) : card('', empty('No message has this key or id. It was never stored, or has expired or been purged.'));
  }
  if (!topic) {
    return card('', empty('A key or id shows where a message is, and what each group has made of it. A topic alone shows its newest messages.'));
  }
  const range = queue || offset ? { queue, offset: offset || 0 } : { since: millisOf(since), until: millisOf(until) };
  const found = (await read('messages', { topic: topic.trim(), ...range, limit: PAGE_ROWS })).messages;
  const more = found.length === PAGE_ROWS && h('div.row.end', {}, queue
    ? link('Later messages', 'messages', { topic, queue, offset: found.at(-1).offset + 1 })
    : h('span.muted', {}, `These are the newest ${PAGE_ROWS}. Set Until, or a queue and an offset, for older ones.`));
  return card('', found.length
    ? table([
      ['Stored', (message) => h('time', {}, time(message.storeTime))],
      ['#Queue', (message) => message.queue],
      ['#Offset', (message) => message.offset],
      ['Tag', (message) => message.tag],
      ['Keys', (message) => message.keys.join(' ')],
      ['Body', preview],
      ['Trace', (message) => link('Trace', 'messages', { topic: message.topic, key: message.id })],
    ], found)
    : empty('The topic has no messages there.'), more);
}

export function preview({ body, bodyBytes }) {
  return h('code.preview', {}, body === undefined ? `${bytes(bodyBytes)}, binary` : body.length > 60 ? `${body.slice(0, 60)}…` : body);
}

function traced(message) {
  const place = message.offset === undefined ? `for queue ${message.queue}` : `at offset ${message.offset} of queue ${message.queue}`;
  const about = facts([
    ['State', badge(message.state, TONES[message.state])],
    ['Topic', [link(message.topic, 'topic', { name: message.topic }), `, ${place}`]],
    ['Stored', time(message.storeTime)],
    ...(message.dueTime ? [['Due', time(message.dueTime)]] : []),
    ['Tag', message.tag ?? 'none'],
    ['Keys', message.keys.join(' ') || 'none'],
  ]);
  const fates = message.groups.length
    ? table([
      ['Group', (fate) => link(fate.group, 'group', { name: fate.group })],
      ['State', (fate) => badge(fate.state, TONES[fate.state])],
      ['Detail', (fate) => fate.detail],
    ], message.groups)
    : empty(message.state === 'stored' ? 'No group reads this topic.' : `No group can see it, as it is ${message.state}.`);
  const kind = message.body === undefined ? ', binary and shown as Base64' : '';
  return card(`Message ${message.id}`,
    h('div.pair', {}, about, fates),
    h('span.muted', {}, `Body, ${bytes(message.bodyBytes)}${kind}${message.bodyCut ? '; this is its start, and bin/admin.sh message shows all' : ''}`),
    h('pre', { tabIndex: 0 }, message.body ?? message.bodyBase64),
    Object.keys(message.properties).length > 0 && h('details', {}, h('summary', {}, 'Properties'), facts(Object.entries(message.properties))));
}
