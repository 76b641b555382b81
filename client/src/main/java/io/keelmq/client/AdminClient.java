package io.keelmq.client;

import io.keelmq.client.internal.admin.GroupAdmin;
import io.keelmq.client.internal.admin.Lookups;
import io.keelmq.client.internal.admin.OperationsClient;
import io.keelmq.client.internal.admin.StoredQueues;
import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TransactionAdmin;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.IoAction;
import io.keelmq.client.internal.connection.NotFoundException;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.pull.Puller;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.client.internal.route.NameService;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.message.internal.Names;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The public face of the classes in this package. */
final class AdminClient implements Admin {
    private record Progress(QueueId queue, long startOffset, long endOffset, OptionalLong committedOffset)
            implements QueueProgress {
        @Override
        public long lag() {
            return Math.max(0, endOffset - Math.max(startOffset, committedOffset.orElse(0)));
        }
    }

    private final NameService nameService;
    private final DefaultQueueClient queueClient;
    private final TopicAdmin topicAdmin;
    private final GroupAdmin groups;
    private final Offsets offsets;
    private final StoredQueues storedQueues;
    private final Puller puller;
    private final Lookups lookups;
    private final TransactionAdmin transactions;
    private final OperationsClient operations;
    private final ClusterTopics topics;

    AdminClient(NameService nameService, Brokers brokers, DefaultQueueClient queueClient) {
        this.nameService = nameService;
        this.queueClient = queueClient;
        topicAdmin = new TopicAdmin(nameService, brokers);
        topics = new ClusterTopics(nameService, topicAdmin);
        groups = new GroupAdmin(brokers);
        offsets = new Offsets(brokers);
        storedQueues = new StoredQueues(nameService, brokers, offsets);
        puller = new Puller(brokers);
        lookups = new Lookups(nameService, brokers);
        transactions = new TransactionAdmin(brokers);
        operations = new OperationsClient(brokers);
    }

    private <T> T ask(Failures.IoSupplier<T> request) {
        return queueClient.call(request);
    }

    private void change(IoAction action) {
        ask(() -> {
            action.run();
            return true;
        });
    }

    @Override
    public List<TopicInfo> topics() {
        return List.copyOf(ask(topics::all));
    }

    @Override
    public List<TopicInfo> topic(String name) {
        return List.copyOf(ask(() -> topics.find(Checks.topic(name))));
    }

    @Override
    public void createTopic(TopicSpec topic) {
        change(() -> topics.create(topic));
    }

    @Override
    public void updateTopic(TopicSpec topic) {
        change(() -> topics.update(topic));
    }

    @Override
    public void purgeTopic(String name) {
        change(() -> topics.purge(Checks.topic(name)));
    }

    @Override
    public void deleteTopic(String name) {
        change(() -> topics.delete(Checks.topic(name)));
    }

    @Override
    public List<String> groups() {
        return ask(() -> {
            Set<String> all = new TreeSet<>();
            for (BrokerEndpoint broker : nameService.brokers()) {
                all.addAll(groups.list(broker));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public void createGroup(String name) {
        Checks.group(name);
        change(() -> {
            for (BrokerEndpoint broker : nameService.brokers()) {
                if (!groups.list(broker).contains(name)) {
                    groups.create(broker, name);
                }
            }
        });
    }

    @Override
    public void deleteGroup(String name) {
        change(() -> {
            if (!groups().contains(name)) {
                throw new NotFoundException("group " + name + " does not exist");
            }
            List<BrokerEndpoint> brokers = nameService.brokers();
            for (BrokerEndpoint broker : brokers) {
                groups.delete(broker, name);
            }
            topicAdmin.delete(brokers, Names.RETRY_PREFIX + name);
            topicAdmin.delete(brokers, Names.DEAD_LETTER_PREFIX + name);
        });
    }

    @Override
    public List<String> members(String group) {
        Checks.group(group);
        return ask(() -> {
            Set<String> all = new TreeSet<>();
            for (BrokerEndpoint broker : nameService.brokers()) {
                all.addAll(groups.members(broker, group));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public List<String> members(String group, String broker) {
        return ask(() -> groups.members(Futures.await(nameService.cachedBroker(broker)), Checks.group(group)));
    }

    @Override
    public List<QueueProgress> progress(String group, String topic) {
        Checks.group(group);
        return ask(() -> {
            List<TopicQueue> queues = queuesOf(topic);
            List<OptionalLong> committed = Futures.awaitEach(queues, queue -> offsets.committed(group, queue));
            List<Long> starts = Futures.awaitEach(queues, offsets::start);
            List<Long> ends = Futures.awaitEach(queues, offsets::end);
            return IntStream.range(0, queues.size())
                    .<QueueProgress>mapToObj(i ->
                            new Progress(QueueId.of(queues.get(i).key()), starts.get(i), ends.get(i), committed.get(i)))
                    .toList();
        });
    }

    private List<TopicQueue> queuesOf(String topic) throws IOException {
        return storedQueues.of(Checks.topic(topic));
    }

    @Override
    public void resetOffsets(String group, String topic, StartPosition position) {
        Checks.group(group);
        change(() -> Futures.awaitEach(
                queuesOf(topic),
                queue -> offsets.at(queue, position.time()).thenCompose(offset -> groups.reset(group, queue, offset))));
    }

    @Override
    public void resetOffset(String group, QueueId queue, long offset) {
        Checks.group(group);
        Checks.range("an offset", offset, 0, Long.MAX_VALUE);
        change(() -> Futures.await(groups.reset(group, storedQueues.locate(queue.key()), offset)));
    }

    @Override
    public List<ReceivedMessage> findByKey(String topic, String key) {
        return findByKey(topic, Checks.word("a key", key), Instant.EPOCH, Instant.MAX);
    }

    @Override
    public List<ReceivedMessage> findByKey(String topic, String key, Instant from, Instant to) {
        return DefaultReceivedMessage.listOf(
                ask(() -> lookups.byKey(Checks.topic(topic), key, clampedMillis(from), clampedMillis(to))));
    }

    private static long clampedMillis(Instant time) {
        return time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE))
                ? Long.MAX_VALUE
                : time.isBefore(Instant.EPOCH) ? 0 : time.toEpochMilli();
    }

    @Override
    public Optional<ReceivedMessage> findById(String topic, String id) {
        return DefaultReceivedMessage.listOf(ask(() -> lookups.byId(Checks.topic(topic), Checks.word("an id", id))))
                .stream()
                .findFirst();
    }

    @Override
    public List<ReceivedMessage> findAllById(String topic, String id) {
        return DefaultReceivedMessage.listOf(ask(() -> {
            List<StoredMessage> found = lookups.byId(Checks.topic(topic), id);
            return found.isEmpty() ? lookups.byOffsetId(topic, id) : found;
        }));
    }

    @Override
    public List<ReceivedMessage> read(QueueId id, long offset, int maxMessages) {
        Checks.range("an offset", offset, 0, Long.MAX_VALUE);
        Checks.range("maxMessages", maxMessages, 1, Integer.MAX_VALUE);
        return DefaultReceivedMessage.listOf(
                ask(() -> puller.read(storedQueues.locate(id.key()), offset, maxMessages)));
    }

    @Override
    public List<BrokerInfo> brokers() {
        return ask(nameService::brokers).stream().map(BrokerInfo::of).toList();
    }

    @Override
    public List<TransactionInfo> openTransactions() {
        return ask(() -> {
            List<TransactionInfo> all = new ArrayList<>();
            for (BrokerEndpoint broker : nameService.brokers()) {
                transactions
                        .list(broker)
                        .forEach(open -> all.add(new TransactionInfo(
                                open.id(),
                                open.topic(),
                                open.group(),
                                broker.name(),
                                Instant.ofEpochMilli(open.bornTimeMillis()),
                                open.checks(),
                                open.givenUp())));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public Optional<BrokerInfo> commitTransaction(String id) {
        return ask(() -> endTransaction(id, true));
    }

    @Override
    public Optional<BrokerInfo> rollbackTransaction(String id) {
        return ask(() -> endTransaction(id, false));
    }

    private Optional<BrokerInfo> endTransaction(String id, boolean commit) throws IOException {
        for (BrokerEndpoint broker : nameService.brokers()) {
            if (transactions.decide(broker, id, commit)) {
                return Optional.of(BrokerInfo.of(broker));
            }
        }
        return Optional.empty();
    }

    @Override
    public String callOperation(BrokerInfo broker, String operation, Map<String, String> parameters) {
        return ask(() -> operations.call(broker.endpoint(), operation, parameters));
    }

    @Override
    public QueueClient queueClient() {
        return queueClient;
    }

    @Override
    public void close() {
        queueClient.close();
    }
}
