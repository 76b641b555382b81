package io.keelmq.client;

import io.keelmq.client.internal.admin.MessageLookup;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Manages topics, consumer groups, offsets and transactions, and looks up messages, on every broker that the name
 * service knows. Calls block, are not retried, and throw {@link KeelException}. Thread-safe.
 */
public interface Admin extends AutoCloseable {
    /** The most messages that one broker returns for a lookup by key. */
    int MAX_LOOKUP_RESULTS = MessageLookup.MAX_RESULTS;

    /** Returns a builder. The name service is {@code host:port}, or several addresses joined by {@code ;}. */
    static Builder builder(String nameService) {
        return new Builder(nameService);
    }

    /**
     * Returns all topics, including system topics, ordered by name. A topic has one entry for each broker that has it.
     */
    List<TopicInfo> topics();

    /** Returns one entry for each broker that has the topic; empty if the topic does not exist. */
    List<TopicInfo> topic(String name);

    /**
     * Creates the topic on each broker that lacks it. Fails without any change if a broker has it with other settings.
     */
    void createTopic(TopicSpec topic);

    /** Changes the settings that the spec sets, and keeps the others. */
    void updateTopic(TopicSpec topic);

    /** Deletes a topic's messages but keeps the topic. KeelMQ only. */
    void purgeTopic(String name);

    /** Deletes a topic, its messages and its groups' offsets. */
    void deleteTopic(String name);

    /** Returns the names of all consumer groups, sorted. */
    List<String> groups();

    /** Creates a group with the default settings on each broker that lacks it. */
    void createGroup(String name);

    /** Deletes a group, its offsets, its retries and its dead letters. */
    void deleteGroup(String name);

    /** Returns the sorted client ids of the group's running members. */
    List<String> members(String group);

    /** Returns the sorted client ids of the group's members that are connected to the broker with this name. */
    List<String> members(String group, String broker);

    /** Returns the group's committed offset and lag in each queue of a topic. */
    List<QueueProgress> progress(String group, String topic);

    /**
     * Resets a group's offsets in every queue of a topic. Running push and pull consumers continue from the new
     * offsets.
     */
    void resetOffsets(String group, String topic, StartPosition position);

    /** Resets a group's offset in one queue. Running push and pull consumers continue from the new offset. */
    void resetOffset(String group, QueueId queue, long offset);

    /** Returns the messages with this key, oldest first: at most the newest 64 of each broker. */
    List<ReceivedMessage> findByKey(String topic, String key);

    /** Returns the message with this id. If it was stored several times, returns the oldest copy. */
    Optional<ReceivedMessage> findById(String topic, String id);

    /** Reads up to {@code maxMessages} from this offset, without changing any group's offsets. */
    List<ReceivedMessage> read(QueueId queue, long offset, int maxMessages);

    /** Returns the messages with this key that were stored in this period, oldest first: at most the newest {@value #MAX_LOOKUP_RESULTS} of each broker. */
    List<ReceivedMessage> findByKey(String topic, String key, Instant from, Instant to);

    /** Returns every stored copy of the message with this id, oldest first, or else the message with this offset id. */
    List<ReceivedMessage> findAllById(String topic, String id);

    /** Returns the brokers that the name service knows, ordered by name. There is at least one. */
    List<BrokerInfo> brokers();

    /** Returns the transactions that are neither committed nor rolled back. KeelMQ only. */
    List<TransactionInfo> openTransactions();

    /**
     * Commits an open transaction in place of its producer. KeelMQ only.
     *
     * @return the broker that held the message; empty if no open transaction has this message id
     */
    Optional<BrokerInfo> commitTransaction(String id);

    /** Rolls back an open transaction, and is otherwise like {@link #commitTransaction}. */
    Optional<BrokerInfo> rollbackTransaction(String id);

    /**
     * Calls one broker's JSON API, which has the same operations and parameters as over HTTP, such as {@code status} or
     * {@code dead-letters}. The {@link KeelException#reason} is {@code UNSUPPORTED} if the broker is not KeelMQ, and
     * {@code NOT_FOUND} if it lacks the topic or group.
     *
     * @return a JSON object, as text
     */
    String callOperation(BrokerInfo broker, String operation, Map<String, String> parameters);

    /** Returns the low-level client for single queues. It shares this client's connections, and is closed with it. */
    QueueClient queueClient();

    /** Closes the connections. */
    @Override
    void close();

    /** Configures and creates an admin client. */
    final class Builder extends ClientBuilder<Builder> {
        private Builder(String nameService) {
            super(nameService);
        }

        /** Creates the client, which connects on first use. */
        public Admin build() {
            return factory().admin();
        }
    }
}
