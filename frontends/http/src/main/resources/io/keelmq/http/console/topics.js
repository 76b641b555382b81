import { change, read } from './api.js';
import { badge, card, empty, facts, field, form, h, link, notice, table } from './dom.js';
import { count } from './format.js';
import { filtered, live, paged } from './live.js';

const access = (topic) => (topic.readable && topic.writable ? 'read and write' : topic.readable ? 'read-only' : topic.writable ? 'write-only' : 'closed');
const settings = (topic) => Object.entries(topic.attributes).map(([name, value]) => `${name}=${value}`);

export function topics() {
  const render = (page, filter) => {
    if (!page.total) {
      return filter ? empty('No topic has this in its name.') : empty('There are no topics yet. The first send makes one: ', h('code', {}, "bin/admin.sh send --topic orders 'hello'"));
    }
    return table([
      ['Topic', (topic) => link(topic.name, 'topic', { name: topic.name })],
      ['#Queues', (topic) => topic.queueCount],
      ['#Stored', (topic) => topic.messages],
      ['#Messages in', (topic) => `${count(topic.inPerSecond)}/s`],
      ['Access', access],
      ['Settings', (topic) => (settings(topic).length ? h('span.row', {}, settings(topic).map((text) => badge(text))) : h('span.muted', {}, 'defaults'))],
    ], page.topics);
  };
  return [h('h1', {}, 'Topics'), card('', filtered('topics', (parameters) => read('topics', parameters), render))];
}

export function topic({ name }) {
  const about = live(() => read('topic', { name, limit: 1 }), (topic) =>
    h('div.pair', {},
      card('Summary', facts([
        ['Stored', count(topic.messages)],
        ['Messages in', `${count(topic.inPerSecond)}/s`],
        ['Access', access(topic)],
        ['Settings', settings(topic).join(', ') || "the broker's defaults"],
      ]), link('Show the newest messages', 'messages', { topic: name })),
      card('Groups', topic.groups.length
        ? table([['Group', (group) => link(group.name, 'group', { name: group.name })], ['#Lag', (group) => group.lag]], topic.groups)
        : empty('No group reads this topic.'))));
  const queues = paged((from) => read('topic', { name, from, limit: 50 }), (page) =>
    table([
      ['Queue', (queue) => link(`Queue ${queue.queue}`, 'messages', { topic: name, queue: queue.queue, offset: Math.max(queue.start, queue.end - 20) })],
      ['#First offset', (queue) => queue.start],
      ['#Next offset', (queue) => queue.end],
      ['#Stored', (queue) => queue.end - queue.start],
    ], page.queues));
  const send = form([field('Body', { name: 'body', required: true }, true), field('Tag', { name: 'tag' }), field('Key', { name: 'key' })], 'Send', async (values) => {
    const sent = await change('send', { topic: name, ...values });
    return notice('good', `Stored at offset ${sent.offset} of queue ${sent.queue}. `, link('Trace it', 'messages', { topic: name, key: sent.id }));
  });
  return [h('h1', {}, `Topic ${name}`), about, card('Send a test message', send), card('Queues', queues)];
}
