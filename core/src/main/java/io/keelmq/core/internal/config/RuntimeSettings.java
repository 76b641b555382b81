package io.keelmq.core.internal.config;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Lets admin operations read the broker's settings, and change those that need no restart. Thread-safe. */
public interface RuntimeSettings {
    /** Each key with its value as it would stand in a file. An unset key has an empty value. */
    Map<String, String> all();

    /** Like {@link #all}, but with sizes as plain numbers of bytes, which is how RocketMQ's tools read them. */
    Map<String, String> allInBytes();

    /** Where each value comes from: {@code config set}, a file and line, a variable, or {@code default}. */
    Map<String, String> sources();

    /** The keys that can change while the broker runs. */
    List<String> liveKeys();

    /** Makes all the changes or none, and waits until they are flushed. Returns the values as they are now shown. */
    Map<String, String> set(Map<String, String> changes) throws IOException;

    /** Restores the value that the broker started with, and returns the key with that value. */
    Map<String, String> unset(String key) throws IOException;
}
