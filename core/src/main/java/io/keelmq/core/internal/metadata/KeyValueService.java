package io.keelmq.core.internal.metadata;

import io.keelmq.common.internal.model.KeyQueues;
import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.ValueKey;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Stores small named values in the log. RocketMQ's tools keep the queues of ordered topics there. Thread-safe. */
public final class KeyValueService {
    private static final int MAX_ENTRY_LENGTH = KeyQueues.MAX_LENGTH;
    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_TOTAL_LENGTH = 4 << 20;

    /** Passes a change from a follower to its leader. It may block. */
    public interface Forwarder {
        void forward() throws IOException;
    }

    private final MetadataStore metadata;
    private final MetadataWriter writer;

    public KeyValueService(MetadataStore metadata, MetadataWriter writer) {
        this.metadata = metadata;
        this.writer = writer;
    }

    public Optional<String> get(Principal principal, String namespace, String key) {
        principal.requireRole(Role.MONITOR);
        return Optional.ofNullable(metadata.values().get(new ValueKey(namespace, key)));
    }

    /**
     * Stores the value. An empty one deletes the key.
     *
     * @param toLeader on a follower, runs in place of the write; otherwise null
     */
    public CompletableFuture<Void> put(
            Principal principal, String namespace, String key, String value, @Nullable Forwarder toLeader) {
        principal.requireAdminAndAudit(Map.of("namespace", namespace, "key", key, "value", value));
        if (toLeader != null) {
            return writer.submit(toLeader::forward);
        }
        return writer.submit(() -> {
            ValueKey valueKey = new ValueKey(namespace, key);
            if (!value.isEmpty()) {
                requireRoom(valueKey, value);
            }
            metadata.putValue(valueKey, value);
        });
    }

    private void requireRoom(ValueKey key, String value) {
        Map<ValueKey, String> values = new HashMap<>(metadata.values());
        values.put(key, value);
        int totalLength = values.entrySet().stream()
                .mapToInt(entry -> lengthOf(entry.getKey(), entry.getValue()))
                .sum();
        if (lengthOf(key, value) > MAX_ENTRY_LENGTH || values.size() > MAX_ENTRIES || totalLength > MAX_TOTAL_LENGTH) {
            throw new BrokerException(
                    Status.INVALID_ARGUMENT,
                    "the table takes %d entries of up to %d characters, and %d characters in all"
                            .formatted(MAX_ENTRIES, MAX_ENTRY_LENGTH, MAX_TOTAL_LENGTH));
        }
    }

    private static int lengthOf(ValueKey key, String value) {
        return key.namespace().length() + key.key().length() + value.length();
    }
}
