package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Knows the setting names of RocketMQ 4.9 and 5.x. The list is loaded only if a file has a key that KeelMQ lacks. */
final class RocketMqKeys {
    private static final Map<String, String> BY_NORMALIZED_KEY = load();

    private RocketMqKeys() {}

    static Collection<String> all() {
        return BY_NORMALIZED_KEY.values();
    }

    static boolean isKnown(String key) {
        return BY_NORMALIZED_KEY.containsKey(SettingEntry.normalizeKey(key));
    }

    private static Map<String, String> load() {
        Map<String, String> keys = new LinkedHashMap<>();
        try (InputStream in = requireNonNull(RocketMqKeys.class.getResourceAsStream("rocketmq-keys.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    keys.put(SettingEntry.normalizeKey(line), line);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Collections.unmodifiableMap(keys);
    }
}
