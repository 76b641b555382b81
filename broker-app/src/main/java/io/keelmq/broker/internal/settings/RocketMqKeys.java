package io.keelmq.broker.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The keys that RocketMQ 4.9 and 5.x know. The list is loaded only if a file has a key that is not ours. */
final class RocketMqKeys {
    private static final Map<String, String> BY_FOLDED_KEY = load();

    /** Parts of the keys of a feature, folded, and the feature's name. */
    private static final List<Map.Entry<String, String>> MISSING_FEATURES = List.of(
            Map.entry("delay", "delayed messages"),
            Map.entry("timer", "delayed messages"),
            Map.entry("recall", "delayed messages"),
            Map.entry("schedule", "delayed messages"),
            Map.entry("transaction", "transactions"),
            Map.entry("propertyfilter", "SQL filters"),
            Map.entry("filterbitmap", "SQL filters"),
            Map.entry("filtersupport", "SQL filters"));

    private RocketMqKeys() {}

    static Collection<String> all() {
        return BY_FOLDED_KEY.values();
    }

    static boolean isKnown(String key) {
        return BY_FOLDED_KEY.containsKey(Entry.fold(key));
    }

    static String whyIgnored(String key) {
        String folded = Entry.fold(key);
        for (Map.Entry<String, String> feature : MISSING_FEATURES) {
            if (folded.contains(feature.getKey())) {
                return "has no effect in this version, which lacks " + feature.getValue();
            }
        }
        return "is a RocketMQ setting with no meaning here, and is ignored";
    }

    private static Map<String, String> load() {
        Map<String, String> keys = new LinkedHashMap<>();
        try (InputStream in = requireNonNull(RocketMqKeys.class.getResourceAsStream("rocketmq-keys.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
                if (!line.isEmpty() && !line.startsWith("#")) {
                    keys.put(Entry.fold(line), line);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Collections.unmodifiableMap(keys);
    }
}
