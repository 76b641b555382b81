package io.keelmq.client.internal.admin;

import io.keelmq.client.Admin;
import io.keelmq.client.QueueId;
import io.keelmq.client.QueueProgress;
import io.keelmq.client.ReceivedMessage;
import io.keelmq.client.StartPosition;
import io.keelmq.client.TopicInfo;
import io.keelmq.client.TopicSpec;
import io.keelmq.client.internal.Checks;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Failures;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.pull.Offsets;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.message.internal.Names;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The public face of the classes in this package. */
public final class AdminClient implements Admin {
    private record Progress(QueueId queue, long startOffset, long endOffset, OptionalLong committedOffset)
            implements QueueProgress {
        @Override
        public long lag() {
            return Math.max(0, endOffset - Math.max(startOffset, committedOffset.orElse(0)));
        }
    }

    private final Client client;
    private final ClusterTopics topics;
    private volatile boolean closed;

    /** Takes the client over. */
    public AdminClient(Client client) {
        this.client = client;
        topics = new ClusterTopics(client.nameService(), client.topics());
    }

    private <T> T ask(Failures.Call<T> call) {
        if (closed) {
            throw new IllegalStateException("the admin client is closed");
        }
        return Failures.unchecked(call);
    }

    private void change(Failures.Action action) {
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
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                all.addAll(client.groups().list(broker));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public void createGroup(String name) {
        Checks.group(name);
        change(() -> {
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                if (!client.groups().list(broker).contains(name)) {
                    client.groups().create(broker, name);
                }
            }
        });
    }

    @Override
    public void deleteGroup(String name) {
        change(() -> {
            if (!groups().contains(name)) {
                throw new ClientException("group " + name + " does not exist");
            }
            List<BrokerEndpoint> brokers = client.nameService().brokers();
            for (BrokerEndpoint broker : brokers) {
                client.groups().delete(broker, name);
            }
            client.topics().delete(brokers, Names.RETRY_PREFIX + name);
            client.topics().delete(brokers, Names.DEAD_LETTER_PREFIX + name);
        });
    }

    @Override
    public List<String> members(String group) {
        Checks.group(group);
        return ask(() -> {
            Set<String> all = new TreeSet<>();
            for (BrokerEndpoint broker : client.nameService().brokers()) {
                all.addAll(client.groups().members(broker, group));
            }
            return List.copyOf(all);
        });
    }

    @Override
    public List<QueueProgress> progress(String group, String topic) {
        Checks.group(group);
        return ask(() -> {
            Offsets offsets = client.offsets();
            List<TopicQueue> queues = queuesOf(topic);
            List<OptionalLong> committed = Futures.awaitEach(queues, queue -> offsets.committed(group, queue));
            List<Long> starts = Futures.awaitEach(queues, offsets::start);
            List<Long> ends = Futures.awaitEach(queues, offsets::end);
            return IntStream.range(0, queues.size())
                    .<QueueProgress>mapToObj(
                            i -> new Progress(queues.get(i).queueId(), starts.get(i), ends.get(i), committed.get(i)))
                    .toList();
        });
    }

    private List<TopicQueue> queuesOf(String topic) throws IOException {
        return client.storedQueues().of(Checks.topic(topic));
    }

    @Override
    public void resetOffsets(String group, String topic, StartPosition position) {
        Checks.group(group);
        change(() -> Futures.awaitEach(
                queuesOf(topic),
                queue -> client.offsets()
                        .at(queue, position)
                        .thenCompose(offset -> client.groups().reset(group, queue, offset))));
    }

    @Override
    public void resetOffset(String group, QueueId queue, long offset) {
        Checks.group(group);
        Checks.range("an offset", offset, 0, Long.MAX_VALUE);
        change(() ->
                Futures.await(client.groups().reset(group, client.storedQueues().locate(queue), offset)));
    }

    @Override
    public List<ReceivedMessage> findByKey(String topic, String key) {
        return List.copyOf(ask(() -> client.lookups().byKey(Checks.topic(topic), Checks.word("a key", key))));
    }

    @Override
    public Optional<ReceivedMessage> findById(String topic, String id) {
        return ask(() -> client.lookups().byId(Checks.topic(topic), Checks.word("an id", id))).stream()
                .<ReceivedMessage>map(message -> message)
                .findFirst();
    }

    @Override
    public List<ReceivedMessage> read(QueueId id, long offset, int maxMessages) {
        Checks.range("an offset", offset, 0, Long.MAX_VALUE);
        Checks.range("maxMessages", maxMessages, 1, Integer.MAX_VALUE);
        return List.copyOf(ask(() -> client.puller().read(client.storedQueues().locate(id), offset, maxMessages)));
    }

    @Override
    public void close() {
        closed = true;
        client.close();
    }
}
