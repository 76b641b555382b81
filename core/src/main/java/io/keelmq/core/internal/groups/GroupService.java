package io.keelmq.core.internal.groups;

import com.alibaba.fastjson2.JSON;
import com.alibaba.fastjson2.JSONObject;
import io.keelmq.common.internal.users.Role;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.metadata.SettingsSnapshot;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.core.internal.session.Session;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.TopicBans;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Creates, changes, lists and deletes consumer groups. Thread-safe; a change completes once it is flushed. */
public final class GroupService {
    private static final int MAX_SETTINGS_BYTES = 16 << 10;

    /** {@code bans} has, for each group, the topics that it may not consume, as the store's JSON file holds them. */
    public record AllGroups(SettingsSnapshot settings, Object bans) {}

    private final GroupRegistry groups;
    private final GroupMembers members;
    private final TopicRegistry topics;
    private final MetadataStore metadata;
    private final MetadataWriter writer;

    public GroupService(
            GroupRegistry groups,
            GroupMembers members,
            TopicRegistry topics,
            MetadataStore metadata,
            MetadataWriter writer) {
        this.groups = groups;
        this.members = members;
        this.topics = topics;
        this.metadata = metadata;
        this.writer = writer;
    }

    /** The settings of a new group, from which a front end can tell the type of each. */
    public static JSONObject defaultSettings() {
        return GroupConfig.of("template").toJson();
    }

    /** The settings have the form that {@link #settingsOf} returns, and include the group's name. */
    public CompletableFuture<Void> put(Session session, JSONObject settings) {
        Map<String, String> details = new TreeMap<>();
        settings.forEach((name, value) -> details.put(name, String.valueOf(value)));
        session.principal().requireAdminAndAudit(details);
        if (JSON.toJSONBytes(settings).length > MAX_SETTINGS_BYTES) {
            throw invalid("a group's settings may have at most " + MAX_SETTINGS_BYTES + " bytes");
        }
        GroupConfig group;
        try {
            group = GroupConfig.fromJson(settings);
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
        groups.checkName(group.name(), session.nameRule());
        if (group.retryQueues() < 0 || group.retryQueues() > TopicConfig.MAX_QUEUES) {
            throw invalid("retryQueueNums must be 0 to " + TopicConfig.MAX_QUEUES);
        }
        return writer.submit(() -> {
            if (metadata.group(group.name()) == null) {
                groups.requireRoom();
            }
            metadata.putGroup(group);
        });
    }

    public CompletableFuture<Void> delete(Session session, String group, boolean withOffsets) {
        session.principal()
                .requireAdminAndAudit(Map.of("groupName", group, "cleanOffset", Boolean.toString(withOffsets)));
        groups.checkName(group, session.nameRule());
        return writer.submit(() -> metadata.deleteGroup(group, withOffsets)).thenRun(() -> members.forgetReads(group));
    }

    /** Like any other use of a group, this creates it if the broker's settings allow that. */
    public Map<String, Object> settingsOf(Session session, String group) {
        session.principal().requireGroup(group);
        return groups.use(group, session.nameRule()).toJson();
    }

    /**
     * Completes with whether the group may consume the topic.
     *
     * @param allowed the value to set first, or null to change nothing
     */
    public CompletableFuture<Boolean> allowTopic(
            Principal principal, String group, String topic, @Nullable Boolean allowed) {
        principal.requireAdminAndAudit(
                Map.of("group", group, "topic", topic, "readable", Objects.toString(allowed, "")));
        return writer.submit(() -> {
                    if (allowed == null) {
                        return;
                    }
                    if (!allowed) { // this bounds the number of bans
                        groups.requireExisting(group);
                        topics.require(topic);
                    }
                    metadata.putBan(group, topic, !allowed);
                })
                .thenApply(done -> !metadata.bans().isBanned(group, topic));
    }

    public AllGroups all(Principal principal) {
        principal.requireRole(Role.MONITOR);
        long version = metadata.version();
        Map<String, Map<String, Object>> byName = new TreeMap<>();
        groups.all().forEach(group -> byName.put(group.name(), group.toJson()));
        return new AllGroups(
                new SettingsSnapshot(version, byName),
                TopicBans.toJson(metadata.bans().all()));
    }

    private static BrokerException invalid(String cause) {
        return new BrokerException(Status.INVALID_ARGUMENT, cause);
    }
}
