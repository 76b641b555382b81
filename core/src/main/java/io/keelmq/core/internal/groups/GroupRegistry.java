package io.keelmq.core.internal.groups;

import io.keelmq.commitlog.internal.disk.Time;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.metadata.MetadataQuota;
import io.keelmq.core.internal.metadata.MetadataWriter;
import io.keelmq.core.internal.session.NameRule;
import io.keelmq.core.internal.session.Principal;
import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.metadata.MetadataStore;
import io.keelmq.store.internal.state.GroupConfig;
import io.keelmq.store.internal.state.TopicConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks up the settings of consumer groups, and creates a group on its first use. A new group is served with the
 * defaults while its record is being written, so consuming waits for no flush, and continues when the disk is full.
 * Thread-safe.
 */
public final class GroupRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(GroupRegistry.class);
    /** The group that admin tools pull as. It is created even when auto-creation is off. */
    public static final String TOOLS_GROUP = "TOOLS_CONSUMER";

    private static final int MAX_UNSTORED = 4096;
    private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final MetadataStore metadata;
    private final MetadataWriter writer;
    private final Time time;
    private final MetadataQuota quota;
    private volatile boolean autoCreate;
    private final Map<String, Creation> unstored = new ConcurrentHashMap<>();

    private record Creation(GroupConfig config, long startNanos, CompletableFuture<Void> stored) {}

    public GroupRegistry(
            MetadataStore metadata, MetadataWriter writer, Time time, boolean autoCreate, MetadataQuota quota) {
        this.quota = quota;
        this.metadata = metadata;
        this.writer = writer;
        this.time = time;
        this.autoCreate = autoCreate;
    }

    /** Requires the right to be a member of the group. Every user may use the tools' group. */
    static void requireMembership(Principal principal, String group) {
        if (!group.equals(TOOLS_GROUP)) {
            principal.requireGroup(group);
        }
    }

    /** Requires the rights to pull the topic for the group, and to move the group's offsets in it. */
    public static void requireConsumption(Principal principal, String group, String topic) {
        principal.requireRead(topic);
        requireMembership(principal, group);
    }

    /** An existing group passes under any rule: it may come from another protocol, or from RocketMQ 4, which allows longer names. */
    void checkName(String name, NameRule rule) {
        if (metadata.group(name) == null) {
            rule.groupProblem(name).ifPresent(problem -> {
                throw new BrokerException(Status.INVALID_ARGUMENT, problem);
            });
        }
    }

    public void setAutoCreate(boolean value) {
        autoCreate = value;
    }

    /** Sorted by name. */
    public List<String> names() {
        return all().stream().map(GroupConfig::name).distinct().sorted().toList();
    }

    /** Like {@link #use}, but throws if the group may not consume the topic. */
    public GroupConfig useToConsume(String name, String topic, NameRule rule) {
        GroupConfig group = use(name, rule);
        if (!group.consumeEnabled()) {
            throw new BrokerException(Status.FORBIDDEN, "consumeEnable is false for the group " + name);
        }
        if (metadata.bans().isBanned(name, topic)) {
            throw new BrokerException(
                    Status.FORBIDDEN, "the group " + name + " is forbidden to consume the topic " + topic);
        }
        return group;
    }

    /** Returns the group's settings, and creates the group if that is allowed. */
    public GroupConfig use(String name, NameRule rule) {
        GroupConfig stored = metadata.group(name);
        return stored != null ? stored : create(name, rule);
    }

    private synchronized GroupConfig create(String name, NameRule rule) {
        requireUsable(name, rule);
        long now = time.monotonicNanos();
        Creation running = unstored.get(name);
        if (running != null && isCurrent(running, now)) {
            return running.config();
        }
        if (unstored.size() >= MAX_UNSTORED) {
            unstored.values().removeIf(creation -> !isCurrent(creation, now));
        }
        if (unstored.size() >= MAX_UNSTORED) {
            throw new BrokerException(Status.BUSY, "too many new groups are waiting to be stored; try again");
        }
        if (running == null && !name.equals(TOOLS_GROUP)) {
            requireRoom();
        }
        GroupConfig config = GroupConfig.of(name);
        unstored.put(name, new Creation(config, now, writer.submit(() -> store(config))));
        return config;
    }

    /** Call this before a commit or a pop, either of which may create the group's first offset in this queue. */
    public void requireRoomForOffset(String group, String topic, int queueId) {
        quota.requireRoomForOffset(group, topic, queueId);
    }

    /** Throws unless there is room for one more group. */
    void requireRoom() {
        quota.requireRoomForGroup(unstored.size());
    }

    private static boolean isCurrent(Creation creation, long nowNanos) {
        return !creation.stored().isDone() || nowNanos - creation.startNanos() < RETRY_NANOS;
    }

    private void store(GroupConfig config) {
        try {
            metadata.createGroupIfAbsent(config);
        } catch (IOException e) {
            LOG.warn("The new group {} is served but could not be stored: {}", config.name(), e.getMessage());
            return;
        }
        synchronized (this) { // the lock makes this wait until create() has added the entry
            unstored.remove(config.name());
        }
    }

    /** Refuses a group that neither exists nor would be created. */
    void requireUsable(String name, NameRule rule) {
        Optional<String> problem = rule.groupProblem(name);
        if (problem.isPresent() && metadata.group(name) == null) {
            throw new BrokerException(Status.NO_SUCH_GROUP, problem.get());
        }
        if (!autoCreate && !name.equals(TOOLS_GROUP)) {
            requireExisting(name);
        }
    }

    /** A group may be listed twice while it is being stored; the later entry is the stored one. */
    List<GroupConfig> all() {
        List<GroupConfig> all = new ArrayList<>();
        unstored.values().forEach(creation -> all.add(creation.config()));
        all.addAll(metadata.groups());
        return all;
    }

    public boolean exists(String name) {
        return unstored.containsKey(name) || metadata.group(name) != null;
    }

    public void requireExisting(String name) {
        if (!exists(name)) {
            throw noSuchGroup(name);
        }
    }

    /**
     * Creates the group's retry topic, through whose route tools find the group. The future completes, never
     * exceptionally, once that and the creation of the group have been attempted.
     */
    CompletableFuture<Void> prepare(GroupConfig group) {
        String retryTopic = Names.retryTopic(group.name());
        boolean needsTopic = group.retryQueues() > 0 && metadata.topic(retryTopic) == null;
        if (!needsTopic && !unstored.containsKey(group.name())) {
            return CompletableFuture.completedFuture(null);
        }
        return writer.submit(() -> {
                    if (needsTopic) {
                        metadata.createTopicIfAbsent(TopicConfig.of(retryTopic, group.retryQueues()));
                    }
                })
                .exceptionally(failure -> {
                    LOG.warn(
                            "The topic {} could not be stored: {}",
                            retryTopic,
                            Objects.requireNonNullElse(failure.getCause(), failure)
                                    .getMessage());
                    return null;
                });
    }

    /** Whether the group's members are notified when one joins or leaves. */
    public boolean notifiesMembers(String name) {
        GroupConfig group = metadata.group(name);
        return group == null || group.notifiesMembers();
    }

    private BrokerException noSuchGroup(String name) {
        String missing = "the group " + (NameRule.isPrintable(name) ? name + " " : "") + "does not exist"
                + (autoCreate ? "" : ", and autoCreateSubscriptionGroup is false");
        return new BrokerException(
                Status.NO_SUCH_GROUP, NameRule.ANY.groupProblem(name).orElse(missing));
    }
}
