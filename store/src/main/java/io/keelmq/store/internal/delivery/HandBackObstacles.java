package io.keelmq.store.internal.delivery;

import io.keelmq.message.internal.Names;
import io.keelmq.message.internal.PropertyName;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.OffsetKey;
import io.keelmq.store.internal.state.PendingRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Collects the reasons why a store cannot be handed back: pending messages that RocketMQ would drop, or deliver to the
 * wrong consumer group.
 */
final class HandBackObstacles {
    /** RocketMQ discards a half message that is older than its retention, which is 48 hours in its stock settings. */
    private static final Duration MAX_HALF_AGE = Duration.ofHours(24);

    private static final int MAX_LISTED = 100;

    private final MetadataStore metadata;
    private final long nowMillis;
    private final List<String> listed = new ArrayList<>();
    private final Set<Names.PopRetryName> checked = new HashSet<>();
    private long count;

    HandBackObstacles(MetadataStore metadata, long nowMillis) {
        this.metadata = metadata;
        this.nowMillis = nowMillis;
    }

    void checkHalf(RecordView half, boolean checksAreUsedUp) {
        if (checksAreUsedUp || nowMillis - half.bornTimeMillis() > MAX_HALF_AGE.toMillis()) {
            add(
                    "the transaction %s in the topic %s is undecided %s, and RocketMQ would discard it; decide it with admin.sh transaction"
                            .formatted(
                                    half.properties().value(PropertyName.UNIQ_KEY),
                                    PendingRecord.topicOf(half),
                                    checksAreUsedUp ? "after all checks" : "after more than a day"));
        }
    }

    void checkLeases(OffsetKey queue) {
        if (!queue.topic().equals(Names.retryTopic(queue.group()))) {
            checkPopRetries(Names.parsePopRetryTopic(queue.topic())
                    .orElse(new Names.PopRetryName(
                            queue.group(),
                            Names.parseLegacyPopRetryTopic(queue.group(), queue.topic())
                                    .orElse(queue.topic()))));
        }
    }

    /** RocketMQ joins group and topic with an underscore, so another group may read the same retry topic. */
    void checkPopRetries(Names.PopRetryName name) {
        if (!checked.add(name)) {
            return;
        }
        if (Names.topicProblem(Names.legacyPopRetryTopic(name.group(), name.topic()))
                .isPresent()) {
            add(
                    "the group %s has unacknowledged messages of the topic %s, and RocketMQ does not allow the name of their retry topic; let it consume them"
                            .formatted(name.group(), name.topic()));
        }
        String joined = name.group() + "_" + name.topic();
        for (int at = 1; at <= joined.length(); at++) {
            String group = joined.substring(0, at);
            boolean readsIt = at == joined.length()
                    || (joined.charAt(at) == '_' && metadata.topic(joined.substring(at + 1)) != null);
            if (readsIt && !group.equals(name.group()) && metadata.group(group) != null) {
                add(
                        "the group %s has unacknowledged messages of the topic %s, and RocketMQ could give them to the group %s; let it consume them"
                                .formatted(name.group(), name.topic(), group));
            }
        }
    }

    private void add(String obstacle) {
        if (++count <= MAX_LISTED) {
            listed.add(obstacle);
        }
    }

    List<String> all() {
        return count <= MAX_LISTED
                ? listed
                : Stream.concat(listed.stream(), Stream.of("and " + (count - MAX_LISTED) + " more"))
                        .toList();
    }
}
