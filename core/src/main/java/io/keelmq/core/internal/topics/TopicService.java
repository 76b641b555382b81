package io.keelmq.core.internal.topics;

import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.metadata.MetadataQuota;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.metadata.SettingsSnapshot;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.retention.RetentionControl;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Creates, changes, lists, purges and deletes topics. Thread-safe; a change completes once it is flushed. */
public final class TopicService {
    private static final Set<String> FILTER_TYPES = Set.of("SINGLE_TAG", "MULTI_TAG");

    private final TopicRegistry topics;
    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final MetadataQuota quota;
    private final KeyQueueReduction keys;
    private final RetentionControl retention;

    public TopicService(
            TopicRegistry topics,
            MetadataStore metadata,
            MetadataWriter writer,
            MetadataQuota quota,
            KeyQueueReduction keys,
            RetentionControl retention) {
        this.topics = topics;
        this.metadata = metadata;
        this.writer = writer;
        this.quota = quota;
        this.keys = keys;
        this.retention = retention;
    }

    public CompletableFuture<Void> put(Session session, TopicSpec spec) {
        session.principal().requireAdminAndAudit(spec.auditDetails());
        topics.checkChangeable(spec.name(), session.nameRule());
        TopicConfig plain = withoutAttributes(spec);
        return writer.submit(() -> {
            TopicConfig old = topics.find(spec.name());
            TopicConfig changed;
            try {
                changed = plain.withAttributes(
                        TopicAttributes.apply(old == null ? Map.of() : old.attributes(), spec.attributeChanges()));
            } catch (IllegalArgumentException e) {
                throw new BrokerException(Status.BAD_REQUEST, String.valueOf(e.getMessage()));
            }
            if (old == null || !old.retention().equals(changed.retention())) {
                TopicRetention.requireWithin(retention.policy().maxAge(), changed);
            }
            quota.requireRoomFor(changed);
            metadata.putTopic(keys.apply(changed));
        });
    }

    private static TopicConfig withoutAttributes(TopicSpec spec) {
        if (!FILTER_TYPES.contains(spec.filterType())) {
            throw new BrokerException(Status.INVALID_ARGUMENT, "topicFilterType must be SINGLE_TAG or MULTI_TAG");
        }
        try {
            return new TopicConfig(
                    spec.name(),
                    spec.readQueues(),
                    spec.writeQueues(),
                    spec.perm(),
                    spec.filterType(),
                    spec.sysFlag(),
                    spec.ordered(),
                    Map.of());
        } catch (IllegalArgumentException e) {
            throw new BrokerException(Status.INVALID_ARGUMENT, String.valueOf(e.getMessage()));
        }
    }

    public CompletableFuture<Void> delete(Session session, String topic) {
        session.principal().requireAdminAndAudit(Map.of("topic", topic));
        topics.checkChangeable(topic, session.nameRule());
        return writer.submit(() -> metadata.deleteTopic(topic));
    }

    /** Drops the topic's messages, and keeps the topic. */
    public CompletableFuture<Void> purge(Principal principal, String topic) {
        principal.requireAdminAndAudit(Map.of("topic", topic));
        if (Names.isInternalTopic(topic)) {
            throw TopicRegistry.notChangeable(topic);
        }
        return writer.submit(() -> {
            topics.require(topic);
            if (metadata.topic(topic) != null) { // a built-in topic is not stored until it has a message
                metadata.purgeTopic(topic);
            }
        });
    }

    public Map<String, Object> settingsOf(Principal principal, String topic) {
        principal.requireDescribeTopic(topic);
        return topics.require(topic).toJson();
    }

    public SettingsSnapshot all(Principal principal) {
        principal.requireRole(Role.MONITOR);
        long version = metadata.version();
        Map<String, Map<String, Object>> byName = new LinkedHashMap<>();
        topics.all().forEach(topic -> byName.put(topic.name(), topic.toJson()));
        return new SettingsSnapshot(version, byName);
    }
}
