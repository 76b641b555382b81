import { read } from './api.js';
import { badge, card, h, table } from './dom.js';
import { live } from './live.js';

const brokers = (all) =>
  card('Brokers', table([
    ['Broker', (broker) => h('span.row', {}, broker.name, broker.self ? badge('this one') : '')],
    ['Cluster', (broker) => broker.cluster],
    ['Address', (broker) => broker.address ?? 'no master'],
  ], all), h('p.muted', {}, 'The other pages show this broker alone. bin/admin.sh covers all.'));

const nameServers = (all) =>
  card('Registered with', table([
    ['Name server', (server) => server.address],
    ['State', (server) => (server.problem ? badge(server.problem, 'bad') : badge('registered', 'good'))],
  ], all));

export const cluster = () => [
  h('h1', {}, 'Cluster'),
  live(() => read('cluster'), (state) => h('div.stack', {}, brokers(state.brokers), state.nameServers.length ? nameServers(state.nameServers) : '')),
];
