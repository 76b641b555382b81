package io.keelmq.client;

import io.keelmq.client.internal.admin.GroupAdmin;
import io.keelmq.client.internal.admin.MessageLookup;
import io.keelmq.client.internal.admin.OperationsClient;
import io.keelmq.client.internal.admin.StoredQueueFinder;
import io.keelmq.client.internal.admin.TopicAdmin;
import io.keelmq.client.internal.admin.TransactionAdmin;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.IoAction;
import io.keelmq.client.internal.connection.NotFoundException;
import io.keelmq.client.internal.message.StoredMessage;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.pull.PullClient;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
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

/** Implements {@link Admin}: validates the arguments, and sends each request to the brokers that it concerns. */
final class DefaultAdmin implements Admin {
    private record Progress(QueueId queue, long startOffset, long endOffset, OptionalLong committedOffset)
            implements QueueProgress {
        @Override
        public long lag() {
            return Math.max(0, endOffset - Math.max(startOffset, committedOffset.orElse(0)));
        }
    }

    private final NameServiceClient nameService;
    private final DefaultQueueClient queueClient;
    private final TopicAdmin topicAdmin;
    private final GroupAdmin groups;
    private final OffsetClient offsets;
    private final StoredQueueFinder storedQueues;
    private final PullClient pullClient;
    private final MessageLookup lookups;
    private final TransactionAdmin transactions;
    private final OperationsClient operations;
    private final ClusterTopicAdmin topics;

    DefaultAdmin(NameServiceClient nameService, BrokerClient brokers, DefaultQueueClient queueClient) {
        this.nameService = nameService;
        this.queueClient = queueClient;
        topicAdmin = new TopicAdmin(nameService, brokers);
        topics = new ClusterTopicAdmin(nameService, topicAdmin);
        groups = new GroupAdmin(brokers);
        offsets = new OffsetClient(brokers);
        storedQueues = new StoredQueueFinder(nameService, brokers, offsets);
        pullClient = new PullClient(brokers);
        lookups = new MessageLookup(nameService, brokers);
        transactions = new TransactionAdmin(brokers);
        operations = new OperationsClient(brokers);
    }

    private <T> T call(ApiExceptions.IoSupplier<T> request) {
        return queueClient.call(request);
    }

    private void run(IoAction action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    @Override
    public List<TopicInfo> topics() {
        return List.copyOf(call(topics::all));
    }

    @Override
    public List<TopicInfo> topic(String name) {
        return List.copyOf(call(() -> topics.find(Preconditions.topic(name))));
    }

    @Override
    public void createTopic(TopicSpec topic) {
        run(() -> topics.create(topic));
    }

    @Override
    public void updateTopic(TopicSpec topic) {
        run(() -> topics.update(topic));
    }

    @Override
    public void purgeTopic(String name) {
        run(() -> topics.purge(Preconditions.topic(name)));
    }

    @Override
    public void deleteTopic(String name) {
        run(() -> topics.delete(Preconditions.topic(name)));
    }

    @Override
    public List<String> groups() {
        return call(() -> {
            Set<String> all = new TreeSet<>();
            for (BrokerEndpoint broker : nameService.brokers()) {
                all.addAll(groups.list(broker));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public void createGroup(String name) {
        Preconditions.group(name);
        run(() -> {
            for (BrokerEndpoint broker : nameService.brokers()) {
                if (!groups.list(broker).contains(name)) {
                    groups.create(broker, name);
                }
            }
        });
    }

    @Override
    public void deleteGroup(String name) {
        run(() -> {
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
        Preconditions.group(group);
        return call(() -> {
            Set<String> all = new TreeSet<>();
            for (BrokerEndpoint broker : nameService.brokers()) {
                all.addAll(groups.members(broker, group));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public List<String> members(String group, String broker) {
        return call(() -> groups.members(Futures.await(nameService.cachedBroker(broker)), Preconditions.group(group)));
    }

    @Override
    public List<QueueProgress> progress(String group, String topic) {
        Preconditions.group(group);
        return call(() -> {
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
        return storedQueues.of(Preconditions.topic(topic));
    }

    @Override
    public void resetOffsets(String group, String topic, StartPosition position) {
        Preconditions.group(group);
        run(() -> Futures.awaitEach(
                queuesOf(topic),
                queue -> offsets.at(queue, position.time()).thenCompose(offset -> groups.reset(group, queue, offset))));
    }

    @Override
    public void resetOffset(String group, QueueId queue, long offset) {
        Preconditions.group(group);
        Preconditions.range("an offset", offset, 0, Long.MAX_VALUE);
        run(() -> Futures.await(groups.reset(group, storedQueues.locate(queue.key()), offset)));
    }

    @Override
    public List<ReceivedMessage> findByKey(String topic, String key) {
        return findByKey(topic, Preconditions.word("a key", key), Instant.EPOCH, Instant.MAX);
    }

    @Override
    public List<ReceivedMessage> findByKey(String topic, String key, Instant from, Instant to) {
        return DefaultReceivedMessage.listOf(
                call(() -> lookups.byKey(Preconditions.topic(topic), key, clampedMillis(from), clampedMillis(to))));
    }

    private static long clampedMillis(Instant time) {
        return time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE))
                ? Long.MAX_VALUE
                : time.isBefore(Instant.EPOCH) ? 0 : time.toEpochMilli();
    }

    @Override
    public Optional<ReceivedMessage> findById(String topic, String id) {
        return DefaultReceivedMessage.listOf(
                        call(() -> lookups.byId(Preconditions.topic(topic), Preconditions.word("an id", id))))
                .stream()
                .findFirst();
    }

    @Override
    public List<ReceivedMessage> findAllById(String topic, String id) {
        return DefaultReceivedMessage.listOf(call(() -> {
            List<StoredMessage> found = lookups.byId(Preconditions.topic(topic), id);
            return found.isEmpty() ? lookups.byOffsetId(topic, id) : found;
        }));
    }

    @Override
    public List<ReceivedMessage> read(QueueId id, long offset, int maxMessages) {
        Preconditions.range("an offset", offset, 0, Long.MAX_VALUE);
        Preconditions.range("maxMessages", maxMessages, 1, Integer.MAX_VALUE);
        return DefaultReceivedMessage.listOf(
                call(() -> pullClient.read(storedQueues.locate(id.key()), offset, maxMessages)));
    }

    @Override
    public List<BrokerInfo> brokers() {
        return call(nameService::brokers).stream().map(BrokerInfo::of).toList();
    }

    @Override
    public List<TransactionInfo> openTransactions() {
        return call(() -> {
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
        return call(() -> endTransaction(id, true));
    }

    @Override
    public Optional<BrokerInfo> rollbackTransaction(String id) {
        return call(() -> endTransaction(id, false));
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
        return call(() -> operations.call(broker.endpoint(), operation, parameters));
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
