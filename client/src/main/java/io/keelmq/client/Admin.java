package io.keelmq.client;

import io.keelmq.client.internal.admin.AdminClient;
import java.util.List;
import java.util.Optional;

/**
 * Administers topics, groups and offsets, and looks messages up, on every broker that the name service knows. Calls block,
 * are made once, and throw {@link KeelException}. Any thread.
 */
public interface Admin extends AutoCloseable {
    /** Begins an admin client. The name service is {@code host:port}, or several joined by {@code ;}. */
    static Builder builder(String nameService) {
        return new Builder(nameService);
    }

    /** All topics, the brokers' own included, by name; one entry for each broker that has it. */
    List<TopicInfo> topics();

    /** One entry for each broker that has the topic; empty if none has. */
    List<TopicInfo> topic(String name);

    /** Creates the topic on each broker that lacks it. Fails, before any change, if one has it with other settings. */
    void createTopic(TopicSpec topic);

    /** Changes the settings that are named, and keeps the others. */
    void updateTopic(TopicSpec topic);

    /** Drops a topic's messages, and keeps the topic. Only KeelMQ can. */
    void purgeTopic(String name);

    /** Deletes a topic, its messages and its groups' offsets. */
    void deleteTopic(String name);

    /** The names of all consumer groups, in order. */
    List<String> groups();

    /** Creates a group with the default settings on each broker that lacks it. */
    void createGroup(String name);

    /** Deletes a group, its offsets, its retries and its dead letters. */
    void deleteGroup(String name);

    /** The client ids of a group's running members, in order. */
    List<String> members(String group);

    /** Where a group stands in each queue of a topic. */
    List<QueueProgress> progress(String group, String topic);

    /** Moves a group in every queue of a topic. Running push and pull consumers follow. */
    void resetOffsets(String group, String topic, StartPosition position);

    /** Moves a group to an offset within one queue. Running push and pull consumers follow. */
    void resetOffset(String group, QueueId queue, long offset);

    /** The messages with this key, oldest first; of each broker the newest 64. */
    List<ReceivedMessage> findByKey(String topic, String key);

    /** The message with this id; the oldest, if it was stored several times. */
    Optional<ReceivedMessage> findById(String topic, String id);

    /** Up to {@code maxMessages} from this offset on. It moves no group. */
    List<ReceivedMessage> read(QueueId queue, long offset, int maxMessages);

    /** Closes the connections. */
    @Override
    void close();

    /** An admin client's settings. */
    final class Builder extends ClientBuilder<Builder> {
        private Builder(String nameService) {
            super(nameService);
        }

        /** Does not wait for a connection. */
        public Admin build() {
            return new AdminClient(newClient());
        }
    }
}
