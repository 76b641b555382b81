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

/** The keys that RocketMQ 4.9 and 5.x know. The list is loaded only if a file has a key that is not ours. */
final class RocketMqKeys {
    private static final Map<String, String> BY_FOLDED_KEY = load();

    private RocketMqKeys() {}

    static Collection<String> all() {
        return BY_FOLDED_KEY.values();
    }

    static boolean isKnown(String key) {
        return BY_FOLDED_KEY.containsKey(SettingEntry.fold(key));
    }

    private static Map<String, String> load() {
        Map<String, String> keys = new LinkedHashMap<>();
        try (InputStream in = requireNonNull(RocketMqKeys.class.getResourceAsStream("rocketmq-keys.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    keys.put(SettingEntry.fold(line), line);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Collections.unmodifiableMap(keys);
    }
}
