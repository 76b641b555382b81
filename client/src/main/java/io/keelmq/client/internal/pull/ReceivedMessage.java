package io.keelmq.client.internal.pull;

import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A stored message.
 *
 * @param position where in its broker's log it lies
 * @param offsetId the broker's address and that position
 * @param properties all of them, the tag, keys and id included
 */
public record ReceivedMessage(
        TopicQueue queue,
        long queueOffset,
        long position,
        String offsetId,
        long bornTimeMillis,
        long storeTimeMillis,
        int reconsumeTimes,
        Map<String, String> properties,
        Body body) {

    static ReceivedMessage of(TopicQueue queue, RecordView record) {
        return new ReceivedMessage(
                queue,
                record.queueOffset(),
                record.position(),
                record.storeHost().offsetId(record.position()),
                record.bornTimeMillis(),
                record.storeTimeMillis(),
                record.reconsumeTimes(),
                Collections.unmodifiableMap(record.properties().toMap()),
                new Body(record.body(), record.sysFlag()));
    }

    public String id() {
        return properties.getOrDefault(PropertyName.UNIQ_KEY.text(), offsetId);
    }

    public Optional<String> tag() {
        return Optional.ofNullable(properties.get(PropertyName.TAGS.text()));
    }

    public List<String> keys() {
        return Arrays.stream(
                        properties.getOrDefault(PropertyName.KEYS.text(), "").split(" "))
                .filter(key -> !key.isEmpty())
                .toList();
    }
}
