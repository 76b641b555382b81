package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.groups.Groups;
import io.keelmq.broker.internal.topics.Topics;
import io.keelmq.protocol.internal.ProtocolException;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.store.internal.config.RetentionPolicy;
import io.keelmq.store.internal.retention.RetentionControl;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings in force, of which a few can be changed until the next start. None of those is a path. Any thread. */
public final class LiveSettings {
    private static final Logger LOG = LoggerFactory.getLogger(LiveSettings.class);

    private record Live<T>(String key, ValueType<T> type, Consumer<T> apply) {
        /** Returns the change, not yet made, and the value as it will be shown. */
        Map.Entry<Runnable, String> prepare(String text) {
            T value = type.parse(text.strip())
                    .orElseThrow(() -> new ProtocolException(
                            ResponseCode.INVALID_PARAMETER,
                            key + " cannot have this value; allowed: " + type.allowed()));
            return Map.entry(() -> apply.accept(value), type.show(value));
        }
    }

    private final Map<String, String> shown;
    private final Map<String, Live<?>> live = new LinkedHashMap<>();

    /** {@code inForce} has each key with its value as in a file; empty if it is unset. */
    public LiveSettings(
            Map<String, String> inForce, Topics topics, Groups groups, RetentionControl retention, int logFileBytes) {
        shown = new LinkedHashMap<>(inForce);
        add(SettingsTable.AUTO_CREATE_TOPICS, topics::setAutoCreate);
        add(SettingsTable.AUTO_CREATE_GROUPS, groups::setAutoCreate);
        add(SettingsTable.PERMISSION, topics::setBrokerPermission);
        add(SettingsTable.RESERVED_HOURS, hours -> change(retention, Duration.ofHours(hours), null, null));
        add(SettingsTable.DELETE_HOURS, hours -> change(retention, null, hours, null));
        live.put(
                SettingsTable.MAX_LOG_BYTES.key(),
                new Live<>(
                        SettingsTable.MAX_LOG_BYTES.key(),
                        new ValueType.Size(logFileBytes, 1L << 60),
                        bytes -> change(retention, null, null, bytes)));
    }

    private <T> void add(Setting<T> setting, Consumer<T> apply) {
        live.put(setting.key(), new Live<>(setting.key(), setting.type(), apply));
    }

    private static void change(
            RetentionControl retention, @Nullable Duration age, @Nullable Set<Integer> hours, @Nullable Long maxBytes) {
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

    public synchronized Map<String, String> all() {
        return new LinkedHashMap<>(shown);
    }

    /** With sizes as numbers of bytes, which is how RocketMQ's tools read them. */
    public Map<String, String> allInBytes() {
        Map<String, String> all = all();
        all.replaceAll((key, value) -> {
            Setting<?> setting = SettingsTable.find(key);
            return setting != null && setting.type() instanceof ValueType.Size size
                    ? size.parse(value).map(String::valueOf).orElse(value)
                    : value;
        });
        return all;
    }

    public Set<String> liveKeys() {
        return Collections.unmodifiableSet(live.keySet());
    }

    /** Makes all the changes, or none. Returns them as they are now shown. */
    public synchronized Map<String, String> set(Map<String, String> changes) {
        Map<String, Map.Entry<Runnable, String>> prepared = new LinkedHashMap<>();
        changes.forEach((key, text) -> {
            Setting<?> setting = SettingsTable.find(key.strip());
            Live<?> one = setting == null ? null : live.get(setting.key());
            if (one == null) {
                throw new ProtocolException(
                        ResponseCode.NO_PERMISSION,
                        (setting == null ? "there is no such setting" : setting.key() + " needs a restart")
                                + "; these can be changed while the broker runs: " + String.join(", ", live.keySet()));
            }
            prepared.put(one.key(), one.prepare(text));
        });
        Map<String, String> made = new LinkedHashMap<>();
        prepared.forEach((key, change) -> {
            change.getKey().run();
            made.put(key, change.getValue());
            LOG.warn("{} is {} until the next start", key, change.getValue());
        });
        shown.putAll(made);
        return made;
    }
}
