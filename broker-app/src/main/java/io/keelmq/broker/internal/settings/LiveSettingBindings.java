package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.BrokerConfig;
import io.keelmq.core.internal.error.BrokerException;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.groups.GroupRegistry;
import io.keelmq.core.internal.topics.TopicRegistry;
import io.keelmq.core.internal.topics.TopicRetention;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.retention.RetentionControl;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lists the settings that can change while the broker runs, and binds each to the component that applies it. No path is
 * among them.
 */
public final class LiveSettingBindings {
    /** Describes one live setting. {@code atStart} is its value from the settings file, or its default. */
    record Key<T>(String name, ValueType<T> type, T atStart, Consumer<T> apply) {
        /** Returns the value as it is stored and shown. Throws {@link BrokerException} if it is not allowed. */
        String normalize(String text) {
            return type.show(type.parse(text.strip())
                    .orElseThrow(() -> new BrokerException(
                            Status.INVALID_ARGUMENT, name + " cannot have this value; allowed: " + type.allowed())));
        }

        /** Applies a value. Null restores the value that the broker started with. */
        void set(@Nullable String text) {
            apply.accept(Optional.ofNullable(text).flatMap(type::parse).orElse(atStart));
        }
    }

    private final Map<String, Key<?>> byName = new LinkedHashMap<>();
    private final TopicRegistry topics;
    private final RetentionControl retention;

    public LiveSettingBindings(
            BrokerConfig config,
            TopicRegistry topics,
            GroupRegistry groups,
            RetentionControl retention,
            int logFileBytes) {
        this.topics = topics;
        this.retention = retention;
        RetentionPolicy policy = config.store().retention();
        add(SettingsTable.AUTO_CREATE_TOPICS, config.autoCreateTopics(), topics::setAutoCreate);
        add(SettingsTable.AUTO_CREATE_GROUPS, config.autoCreateGroups(), groups::setAutoCreate);
        add(SettingsTable.PERMISSION, config.brokerPermission(), topics::setBrokerPermission);
        add(
                SettingsTable.RESERVED_HOURS,
                (int) policy.maxAge().toHours(),
                hours -> changeRetention(Duration.ofHours(hours), null, null));
        add(SettingsTable.DELETE_HOURS, policy.deleteHours(), hours -> changeRetention(null, hours, null));
        String maxLogBytes = SettingsTable.MAX_LOG_BYTES.key();
        byName.put(
                maxLogBytes,
                new Key<>(
                        maxLogBytes,
                        new ValueType.Size(logFileBytes, 1L << 60),
                        policy.maxLogBytes(),
                        bytes -> changeRetention(null, null, bytes)));
    }

    private <T> void add(Setting<T> setting, T atStart, Consumer<T> apply) {
        byName.put(setting.key(), new Key<>(setting.key(), setting.type(), atStart, apply));
    }

    private void changeRetention(@Nullable Duration age, @Nullable Set<Integer> hours, @Nullable Long maxBytes) {
        RetentionPolicy old = retention.policy();
        retention.set(new RetentionPolicy(
                Objects.requireNonNullElse(age, old.maxAge()),
                Objects.requireNonNullElse(hours, old.deleteHours()),
                old.zone(),
                Objects.requireNonNullElse(maxBytes, old.maxLogBytes()),
                old.anyHourAbovePercent(),
                old.forciblyAbovePercent(),
                old.checkInterval()));
    }

    Collection<Key<?>> all() {
        return byName.values();
    }

    /** Finds a live setting by any spelling of its key. Throws {@link BrokerException} for any other key. */
    Key<?> require(String key) {
        Setting<?> setting = SettingsTable.find(key.strip());
        Key<?> live = setting == null ? null : byName.get(setting.key());
        if (live == null) {
            throw new BrokerException(
                    Status.FORBIDDEN,
                    (setting == null ? "there is no such setting" : setting.key() + " needs a restart")
                            + "; these can be changed while the broker runs: " + String.join(", ", byName.keySet()));
        }
        return live;
    }

    /** Rejects a normalized value that conflicts with the broker's current state. */
    void check(Key<?> key, String value) {
        if (key.name().equals(SettingsTable.RESERVED_HOURS.key())) {
            TopicRetention.requireNoneLongerThan(Duration.ofHours(Long.parseLong(value)), topics.all());
        }
    }
}
