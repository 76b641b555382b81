package io.keelmq.core.internal.retry;

import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.message.internal.RecordView;
import io.keelmq.store.internal.delivery.DeliveryService;
import io.keelmq.store.internal.read.MessageReader;
import io.keelmq.store.internal.state.GroupConfig;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes back a message that a consumer failed to handle, for a later attempt or for the dead letters. Thread-safe. */
public final class RetryService {
    private final GroupRegistry groups;
    private final MessageReader reader;
    private final DeliveryService delivery;

    public RetryService(GroupRegistry groups, MessageReader reader, DeliveryService delivery) {
        this.groups = groups;
        this.reader = reader;
        this.delivery = delivery;
    }

    /**
     * Completes with false if no message starts at the offset.
     *
     * @param delayLevel 0 leaves the delay to the broker, and a negative level makes the message a dead letter
     * @param maxRetries null for the group's own setting
     */
    public CompletableFuture<Boolean> sendBack(
            Session session, String groupName, long commitLogOffset, int delayLevel, @Nullable Integer maxRetries) {
        Principal principal = session.principal();
        principal.requireGroup(groupName);
        GroupConfig group = groups.use(groupName, session.nameRule());
        Supplier<CompletableFuture<Boolean>> store = () -> delivery.sendBack(
                group, commitLogOffset, delayLevel, Objects.requireNonNullElse(maxRetries, group.maxRetries()));
        if (!principal.isRestricted()) {
            return store.get();
        }
        // Without this check a user could read any message, by sending it back to a group of its own.
        return reader.byPosition(commitLogOffset).thenCompose(record -> {
            if (record.isEmpty()) {
                return CompletableFuture.completedFuture(false);
            }
            principal.requireReadOfFoundMessage(RecordView.of(record.get()).topic());
            return store.get();
        });
    }
}
